import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { ApiError } from './api/client.js';
import { Crashed, Shell } from './app/shell.js';
import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';

// The base is relative to the address that was opened, and the address changes as one moves about.
const root = new URL(document.baseURI);
document.querySelector('base')?.setAttribute('href', root.pathname);

const queries = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 2 && !(error instanceof ApiError && error.status < 500),
      // A server on this machine answers when the machine is offline.
      networkMode: 'always',
      staleTime: 2000,
    },
    mutations: { networkMode: 'always' },
  },
});

const router = createBrowserRouter(
  [
    {
      Component: Shell,
      HydrateFallback: () => null,
      children: [
        {
          ErrorBoundary: Crashed,
          children: [
            { index: true, lazy: () => import('./overview/page.js') },
            { path: 'traces', lazy: () => import('./traces/page.js') },
            { path: 'traces/*', lazy: () => import('./trace/page.js') },
            { path: 'review', lazy: () => import('./review/page.js') },
            { path: 'rules', lazy: () => import('./rules/page.js') },
            { path: 'query', lazy: () => import('./query/page.js') },
          ],
        },
      ],
    },
  ],
  { basename: root.pathname },
);

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <RouterProvider router={router} />
  </QueryClientProvider>,
);
