# From the repository's root: docker build -f deploy/Dockerfile -t tracegrade .
# The container listens beyond loopback, so it starts only with the three tokens: see docs/operating.md.
# Debian and not Alpine: embedded ClickHouse needs glibc.
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/cli/bin.cjs cli/
COPY --from=build /app/dist dist
COPY --from=build /app/rules/packs rules/packs
COPY --from=build /app/sdk sdk
COPY --from=build /app/examples examples
RUN install -d -o 1000 -g 1000 /data
USER 1000
WORKDIR /data
EXPOSE 4317 4318
ENTRYPOINT ["node", "/app/cli/bin.cjs"]
CMD ["serve", "--host", "0.0.0.0"]
