import { get_encoding } from 'tiktoken';

export const o200k = get_encoding('o200k_base');
