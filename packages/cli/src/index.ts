export { createAgent, main } from './main.js';
