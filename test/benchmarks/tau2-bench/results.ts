/** Small results files, for tests of the reader. */
export const goal = (task: string) => ({ action_id: `${task}_0`, name: "find", arguments: { task } });

export const calls = (role: string, ...names: string[]) => ({
  role,
  tool_calls: names.map((name) => ({ id: name, name, arguments: {}, requestor: role })),
});

export const result = (id: string, content: string) => ({ role: "tool", id, content });

export const simulation = (id: string, changes: object = {}) => ({
  id,
  task_id: "1",
  termination_reason: "user_stop",
  reward_info: { reward: 1, action_checks: [{ action: goal("1"), action_match: true }] },
  messages: [calls("assistant", "find"), result("find", "found")],
  ...changes,
});

export const results = (simulations: object[]) => ({
  info: {
    agent_info: { implementation: "llm_agent", llm: "some-model" },
    environment_info: { domain_name: "telecom" },
  },
  tasks: ["1", "2"].map((id) => ({ id, evaluation_criteria: { actions: [goal(id)] } })),
  simulations,
});
