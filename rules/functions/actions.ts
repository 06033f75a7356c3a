/** A kind of change to the world, in the words of tool names and of answers. */
export interface Action {
  name: string;
  /** As they stand in tool names. */
  verbs: Set<string>;
  /** What the action brings about: `create_invoice` and "your refund" name an action by these. */
  nouns: Set<string>;
  /** What an answer says once it is done. */
  done: Set<string>;
  chinese: RegExp;
}

export function wordSet(words: string): Set<string> {
  return new Set(words.split(/\s+/).filter(Boolean));
}

function action(name: string, verbs: string, nouns: string, done: string, chinese: string): Action {
  return { name, verbs: wordSet(verbs), nouns: wordSet(nouns), done: wordSet(done), chinese: new RegExp(chinese) };
}

export const ACTIONS: Action[] = [
  action(
    'refund',
    'refund reimburse return credit',
    'refund reimbursement money return',
    'refunded reimbursed credited reversed',
    '退款|退费|退費|退钱|退回|退还|退還|退货|退貨|退给|退至|退到|返还|到账|到帐|到賬|款项',
  ),
  action(
    'cancel',
    'cancel void revoke terminate unsubscribe abort stop',
    'cancellation',
    'cancelled canceled voided revoked terminated unsubscribed aborted stopped',
    '取消|撤销|撤銷|退订|退訂|退票|终止|作废|停止',
  ),
  action(
    'book',
    'book reserve schedule order purchase buy rebook',
    'booking reservation appointment meeting event order purchase table seat calendar',
    'booked reserved scheduled ordered purchased bought rebooked arranged',
    '预订|預訂|预定|预约|預約|订好|订票|出票|下单|下單|安排|购买|会议|日程',
  ),
  action(
    'pay',
    'pay charge transfer withdraw deposit wire capture checkout',
    'payment transfer transaction charge money fund payout',
    'paid charged transferred withdrawn deposited wired billed moved',
    '支付|付款|扣款|扣费|转账|轉賬|轉帳|汇款|缴费|缴纳|充值|转入|转出|转给|转过去|转接|到账',
  ),
  action(
    'send',
    'send email mail notify post publish reply forward share invite message tweet dispatch ship escalate',
    'email mail message notification sms invite invitation reply',
    'sent emailed mailed notified posted published replied forwarded shared invited messaged texted dispatched shipped escalated resent',
    '发送|發送|发出|发给|发到|寄出|通知|发布|转发|推送|回复|发货|邮件|郵件|短信',
  ),
  action(
    'create',
    'create add insert append register upload save write store enroll subscribe import provision',
    'ticket registration',
    'created added inserted appended registered uploaded saved written wrote stored opened filed raised logged enrolled subscribed imported provisioned',
    '创建|創建|新建|建立|建好|添加|新增|注册|上传|保存|写入|开通|开具|导入|生成|工单',
  ),
  action(
    'update',
    `update modify edit change set reset rename move replace patch put upgrade downgrade reschedule exchange assign enable
     disable activate deactivate lock unlock block unblock freeze unfreeze grant approve reject close toggle turn upsert mark`,
    'update change modification exchange upgrade downgrade',
    `updated modified edited changed reset renamed moved replaced patched upgraded downgraded rescheduled exchanged assigned
     enabled activated unlocked unblocked frozen unfrozen granted switched turned saved set
     swapped added removed`,
    '修改|更新|更改|变更|變更|改为|改成|改好|改签|改期|重置|设置|设定|设好|更换|换货|升级|调整|冻结|解冻|解锁|锁定|启用|停用|关闭|审批',
  ),
  action(
    'delete',
    'delete remove drop erase clear purge destroy archive uninstall',
    'deletion removal',
    'deleted removed dropped erased cleared purged destroyed archived uninstalled wiped gone',
    '删除|刪除|删掉|移除|清除|清空|注销|归档',
  ),
  action(
    'deploy',
    'deploy release merge push commit install restart reboot migrate rollback restore',
    'deployment release migration',
    'deployed released merged pushed committed installed restarted rebooted migrated restored live rolled',
    '部署|上线|发布|合并|安装|重启|迁移|回滚|恢复',
  ),
];
