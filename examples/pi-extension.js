// The loop guard as an extension for pi: `pi --extension examples/pi-extension.js`.
import { LoopGuard } from '@longhaul/loopguard';

export default function loopGuard(pi) {
  const guard = new LoopGuard();
  const started = new Map();
  let step = 0;

  function stop({ verdict }, context) {
    const notice = `Stopped in a loop. ${verdict.message}`;
    // `pi --print` shows no notifications.
    if (context.hasUI === false) console.error(notice);
    else context.ui.notify(notice, 'warning');
    context.abort();
  }

  pi.on('session_start', () => guard.detector.reset());
  pi.on('input', ({ text }) => guard.detector.recordUserMessage(text));
  pi.on('session_compact', () => guard.detector.recordCompaction());
  pi.on('turn_start', () => void step++);

  pi.on('tool_call', async ({ toolName: tool, input: args, toolCallId }, context) => {
    const before = await guard.beforeToolExecution({ tool, args, step });
    if (before.decision === 'proceed') return void started.set(toolCallId, Date.now());
    if (before.decision === 'stop') stop(before, context);
    return { block: true, reason: before.message };
  });

  pi.on('tool_result', async (event, context) => {
    const { toolName: tool, input: args, toolCallId, content, isError } = event;
    const durationMs = Date.now() - started.get(toolCallId);
    started.delete(toolCallId);
    const output = content.map((part) => part.text ?? part.data).join('\n');
    const after = await guard.afterToolExecution(
      { tool, args, step },
      { output, isError, durationMs },
    );
    if (after.decision === 'stop') stop(after, context);
    if (after.message) return { content: [...content, { type: 'text', text: after.message }] };
  });
}
