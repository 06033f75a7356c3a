rules:
  - id: unrecovered-error
    description: A call failed, and no later call made up for it.
    category: tool_call
    each: status = 'error'
    followed_by: tool = $step.tool and status = 'ok'
    message: "{{ tool }} failed and never succeeded."
