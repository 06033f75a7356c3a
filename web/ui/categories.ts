/** The built-in categories. Rules and reviewers may add their own. */
export const CATEGORIES = ['reasoning', 'tool_call', 'compliance', 'retrieval', 'understanding', 'tool_outage'];
