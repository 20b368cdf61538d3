/** The longest prompt of each family. Where members differ it is the smaller size, which is safe. */
const WINDOWS: readonly [RegExp, number][] = [
  [/^gpt-5.*-chat/, 128_000],
  [/^gpt-5/, 272_000],
  [/^gpt-4\.1/, 1_047_576],
  [/^gpt-(4o|4-turbo)/, 128_000],
  [/^gpt-oss/, 131_072],
  [/^o[34](-|$)/, 200_000],
  [/^claude-/, 200_000],
  [/^gemini-(2\.[05]|3)/, 1_048_576],
  [/^glm-4\.5(-|$)/, 128_000],
  [/^glm-(4\.[67]|5(\.\d)?)(-|:|$)/, 200_000],
  [/^deepseek-v4/, 1_000_000],
  [/^deepseek-(chat|reasoner|v3)/, 128_000],
  [/^(devstral|codestral|mistral-(large|medium))/, 128_000],
];

export function knownWindow(model: string): number | undefined {
  const name = model.toLowerCase().replace(/^.*\//, '');
  return WINDOWS.find(([family]) => family.test(name))?.[1];
}
