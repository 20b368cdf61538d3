/** Where the rules depend on the model. A name that says nothing gets those of the newest. */

/** On chat completions, such a model behaves as it does through OpenRouter. */
export const isClaude = (model: string): boolean => /claude/i.test(model);

/** Claude before 5: its thinking is not bound to a prefix, and it takes sampling options. */
export const isClaude4 = (model: string): boolean => /claude-([a-z]+-)?[34]\b/.test(model);

/** Claude up to 4.5, which thinks only within a budget. */
export const needsBudget = (model: string): boolean =>
  isClaude4(model) && !/-4[-.][6-9]\b/.test(model);

export const alwaysThinks = (model: string): boolean => /fable|(opus|sonnet)-5[-.]5/.test(model);

export const alwaysReasons = (model: string): boolean => /astra|gpt-6\.[12]-sol/.test(model);
