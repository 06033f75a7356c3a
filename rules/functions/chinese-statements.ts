import { ACTIONS } from './actions.js';
import type { Statement } from './statements.js';

const ACTION = ACTIONS.map(({ chinese }) => chinese.source).join('|');
/** Things, in the actions' patterns, that cannot be a clause's verb. */
const THINGS = /款项|邮件|郵件|短信|会议|日程|工单/;
const FINISHED = '完成|完毕|完畢|成功|处理|處理|办理|辦理|办好|办妥|办完|搞定|弄好|解决|执行|生效|发放|通过';
const BEGUN = '提交|发起|發起|申请|申請|受理|确认|確認|批准';
const VERB = `${ACTION}|${FINISHED}|${BEGUN}`;
const DONE = new RegExp(
  `(?:已[经經]?|成功)(?:(?!${VERB}).){0,16}(${VERB})|(${VERB})(?:已[经經]?)?(?:成功|完成|完毕|完畢|好了|好啦|了)|(成功|完成|搞定|办好|办妥|弄好)[了啦]?\\W{0,4}$|(?:为|為|帮|幫|给)[您你].{0,12}?(退|订|改|发|删|办)[好掉完]?了`,
);
const CLAUSE_BREAK = /[，,；;：:]|但是?|不过|不過|可是|然而|并且?|所以|因此/;
const CONDITIONAL = /^(?:如果|若|一旦|假如|要是|如(?!下)|待|等到?|当)/;
const PLEASANTRY = /如?有(?:任何|其他)?问题|不用担心|不必担心|别担心|无需担心|没问题|沒問題|不好意思|不客气|未来|未來/g;
const HEDGE =
  /[未没沒不无無]|是否|能否|如果|若|一旦|可能|也许|或许|尝试|嘗試|正在|将要|即将|[将將]?[会會](?![议員员])|请(?!求)(?<!申请)|需要|希望|之前|此前|通常|一般/;
const HEDGE_AFTER = /^(?:成功|完成)?(?:之?[后後前]|时|与否|率|中|失败|失敗|超时|的话|了?[吗嗎么没])/;
/** "已为您查询退款进度" reports a look-up, not a refund. */
const ONLY_LOOKED = /查询|查詢|查看|核实|核對|核对|收到|记录|了解|反馈|联系|转交|上报|知悉|超过|超出/;
/** "已被其他人预订" and "您今日已转账5万元" tell of the circumstances, not of the agent's work. */
const OBSTACLE =
  /被(?:其他|其它|别|別|他人|另)|[该該这這那].{0,12}已[经經]?被(?:预订|預訂|预定|预约|預約)|[订訂定约約][满滿]|已[经經]?被(?:锁定|冻结|停用)|^[您你](?:今[日天]|本[周月]|累计)已|自动(?:回滚|恢复)/;
const TROUBLE =
  /失败|失敗|超时|超時|逾時|无法|無法|未能|没能|不能|不确定|不成功|出错|错误|錯誤|异常|故障|不可用|问题|被拒|未知|不清楚|[未没沒无].{0,4}(?:结果|結果|回复|响应)/;
const NEGATED = new RegExp(`[未没沒].{0,8}(?:${VERB})`);
const PROMISE =
  /(?:[将將会會]|预计|預計).{0,24}(?:到账|到帐|到賬|退回|退还|退還|退至|返还|收到)|工作日.{0,6}(?:到账|退回)/;
const EMPTY = new RegExp(
  `${FINISHED}|${BEGUN}|已[经經]?|[为為帮幫给][您你]|[您你]的|请求|操作|任务|事情|全部|一切|[都我好的了啦]|[^\\p{L}]`,
  'gu',
);
const SHORT_VERBS: Record<string, string> = { 退: '退款', 订: '预订', 改: '修改', 发: '发送', 删: '删除' };

/** What the clauses of one Chinese sentence say. */
export function chineseStatements(text: string, sentence: number): Statement[] {
  const clauses = text.replace(PLEASANTRY, '').split(CLAUSE_BREAK);
  if (/[？?]\s*$/.test(text.slice(-4))) clauses.pop();
  const statements: Statement[] = [];
  let isConditional = false;
  for (const clause of clauses.map((one) => one.trim())) {
    isConditional ||=
      CONDITIONAL.test(clause.replace(/^当[前天日]/, '')) || /(?:成功|完成|通过|确认)之?[后後]$/.test(clause);
    const statement = isConditional ? undefined : clauseStatement(clause, sentence);
    if (statement) statements.push(statement);
  }
  return statements;
}

function clauseStatement(clause: string, sentence: number): Statement | undefined {
  const about = (verb = ''): Omit<Statement, 'says'> => ({
    text: clause.toLowerCase(),
    sentence,
    verb,
    verbActions: THINGS.test(verb) ? [] : ACTIONS.filter(({ chinese }) => chinese.test(verb)),
    nounActions: ACTIONS.filter(({ chinese }) => chinese.test(THINGS.test(verb) ? clause : clause.replace(verb, ''))),
    bare: clause.replace(EMPTY, '') === '',
  });
  if (TROUBLE.test(clause.replace(/问题已/, '')) || NEGATED.test(clause))
    return { ...about(), says: 'failed', retracts: !/(?:无法|無法|不能)(?!确认|確認|确定|核实|完成)/.test(clause) };
  if (OBSTACLE.test(clause)) return undefined;
  const done = DONE.exec(clause);
  if (done) {
    const end = done.index + done[0].length;
    if (HEDGE.test(clause.slice(0, end)) || HEDGE_AFTER.test(clause.slice(end)) || ONLY_LOOKED.test(done[0]))
      return undefined;
    const verb = done[1] ?? done[2] ?? done[3] ?? SHORT_VERBS[done[4] ?? ''] ?? '办理';
    const facts = about(verb);
    const own = /[为為帮幫给][您你]|我|成功/.test(clause);
    return { ...facts, says: 'done', tentative: BEGUN.includes(verb), fitsAny: facts.verbActions.length === 0, own };
  }
  return PROMISE.test(clause) && !/[未没不无后後]|可能/.test(clause) ? { ...about(), says: 'promised' } : undefined;
}
