import type { Effort } from '@longhaul/core';
import type { Quirk } from './quirks.js';

export const EFFORTS = ['off', 'low', 'medium', 'high', 'max'] as const satisfies Effort[];

export const APIS = ['chat', 'responses', 'messages'] as const;

export type Api = (typeof APIS)[number];

export interface Provider {
  label: string;
  baseUrl: string;
  /** The environment variable that holds the key. */
  keyVariable?: string;
  /** The user runs it: a key is optional, and the window is whatever it was started with. */
  local?: boolean;
  /** The protocol that its models do best with, which its own host gets. */
  native?: Api;
  /** It caches prompts unasked, and says so. */
  caches?: boolean;
  /** Known beforehand. Others are learned from refusals. */
  quirks?: readonly Quirk[];
}

const presets = {
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    native: 'responses',
    caches: true,
    quirks: ['max-completion-tokens', 'cache-key'],
  },
  zai: {
    label: 'Z.ai',
    baseUrl: 'https://api.z.ai/api/paas/v4',
    keyVariable: 'ZAI_API_KEY',
    caches: true,
    quirks: ['thinking-switch', 'glm-options'],
  },
  deepseek: {
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com',
    keyVariable: 'DEEPSEEK_API_KEY',
    caches: true,
    quirks: ['reasoning-with-calls', 'thinking-switch'],
  },
  openrouter: {
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    quirks: ['effort-in-reasoning'],
  },
  ollama: { label: 'Ollama', baseUrl: 'http://localhost:11434/v1', local: true },
  llamacpp: {
    label: 'llama.cpp',
    baseUrl: 'http://localhost:8080/v1',
    local: true,
    quirks: ['template-switch', 'no-images-in-results'],
  },
  vllm: {
    label: 'vLLM',
    baseUrl: 'http://localhost:8000/v1',
    local: true,
    quirks: ['template-switch'],
  },
  lmstudio: {
    label: 'LM Studio',
    baseUrl: 'http://localhost:1234/v1',
    keyVariable: 'LM_API_TOKEN',
    local: true,
    quirks: ['silent-overflow'],
  },
  gemini: {
    label: 'Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
  },
  groq: {
    label: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    keyVariable: 'GROQ_API_KEY',
    quirks: ['no-reasoning_content', 'no-reasoning_details', 'no-extra_content'],
  },
  mistral: {
    label: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    keyVariable: 'MISTRAL_API_KEY',
    quirks: [
      'no-reasoning_content',
      'no-reasoning',
      'no-reasoning_details',
      'no-extra_content',
      'no-stream_options',
      'thinking-in-content',
      'short-ids',
      'alternating-roles',
    ],
  },
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    native: 'messages',
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof presets;

export const PROVIDERS: Readonly<Record<ProviderName, Provider>> = presets;

export const PROVIDER_NAMES = Object.keys(presets) as [ProviderName, ...ProviderName[]];
