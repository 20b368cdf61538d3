/** For each protocol, a model whose reasoning is signed and bound to all that came before it. */
export const MODELS = {
  responses: 'gpt-6.2-sol',
  messages: 'claude-opus-5-5',
  chat: 'anthropic/claude-opus-5.5',
};
export const APIS = Object.keys(MODELS);

/** The flags that choose a protocol and its model. */
export const on = (api) => ['--api', api, '--model', MODELS[api]];

export const stepsOf = (server) => server.requests.filter(({ isSummary }) => !isSummary);
export const noticesOf = ({ events }) => events('notice.raised').map(({ message }) => message);
