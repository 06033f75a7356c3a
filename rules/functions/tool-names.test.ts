import { expect, it } from 'vitest';
import { call } from './fixtures/traces.js';

it.each([
  [
    'read',
    'get_order query_order order_lookup refund_status getRefundStatus list_scheduled_events search-docs web_search',
  ],
  [
    'read',
    'order_details check_payment mcp__book_shop__search Read think calculate 查询退款 refund_policy email_search',
  ],
  [
    'write',
    'refund refund_apply issue_refund order_cancel cancelOrder update_order_status send_email crm.contacts.create',
  ],
  [
    'write',
    'place_order book_flight post_message transfer_funds execute_payment write_file git_commit 申请退款 add_to_list',
  ],
  ['read', 'get_refund list_transfers get_return_policy kubectl_logs tail_log list_commits get_order_and_user'],
  [
    'write',
    'search_replace get_or_create_user find_and_replace check_and_refund read_write_file list_delete 查询并删除',
  ],
  ['write', 'kubectl_scale fetch_and_apply lookup_then_send count_reset'],
  ['write', 'slack_post_message http_post'],
  ['unknown', 'check_and_fix scan_and_quarantine read_and_ack search_index_rebuild'],
  ['unknown', 'query_exec check_in checkOut describe_and_tag get_order_then_frob get_order_and_frob blog_post'],
  [
    'read',
    'get_check_in_time check_in_status get_refresh_token search_and_list get_users_and_groups get_workflow_run execute_search',
  ],
  ['unknown', 'bash run_tests execute_sql weather order browser_click'],
])('takes these for %s: %s', (effect, tools) => {
  expect(tools.split(' ').filter((tool) => call('effect', tool) !== effect)).toEqual([]);
});
