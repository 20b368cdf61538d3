import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.js';
import { isFields, parseIfJson } from '../../base/json.js';
import type { Image } from '../../base/messages.js';
import { oneLine } from '../../base/printable.js';
import { failure, SUMMARY_WIDTH } from '../../tools/define.js';
import { describeImage, imageIn } from '../../tools/image.js';
import type { Tool } from '../../tools/tool.js';
import type { RemoteTool } from './requests.js';
import type { Server } from './server.js';

/** A server's tool as one of the agent's own. The server checks the arguments. */
export function adoptTool(
  name: string,
  remote: RemoteTool,
  server: Server,
  fit: (text: string) => Promise<string>,
): Tool {
  const description = remote.description ?? remote.title ?? remote.name;
  return {
    definition: {
      type: 'function',
      function: { name, description, parameters: remote.inputSchema },
    },
    claimsReadOnly: remote.annotations?.readOnlyHint,
    async run(given, context) {
      const args = given ?? {};
      if (!isFields(args)) {
        return failure(`Bad arguments for ${name}: expected an object.`);
      }
      try {
        context.signal.throwIfAborted();
        const onOutput = (text: string) => void fit(text).then(context.onOutput);
        const result = await server.call(remote, args, { ...context, onOutput });
        // Providers take no image in a failure.
        const found = result.content.map((block) => (result.isError ? undefined : imageOf(block)));
        const output = await fit(textOf(result, found));
        if (result.isError) return failure(output);
        const images = found.filter((image) => image !== undefined);
        return { output, summary: oneLine(output, SUMMARY_WIDTH), ...(images[0] && { images }) };
      } catch (error) {
        if (context.signal.aborted) return failure('Interrupted.');
        return failure(await fit(`MCP server ${server.name} failed: ${messageOf(error)}`));
      }
    },
  };
}

function imageOf(block: ContentBlock): Image | undefined {
  const blob = block.type === 'resource' && 'blob' in block.resource && block.resource.blob;
  const base64 = block.type === 'image' ? block.data : blob;
  return base64 ? imageIn(Buffer.from(base64, 'base64')) : undefined;
}

/** `images` has the image of each block that is one. */
function textOf(
  { content, structuredContent }: CallToolResult,
  images: (Image | undefined)[],
): string {
  const parts = content.map((block, index) => {
    const image = images[index];
    return image ? `[${describeImage(image)}]` : textOfBlock(block);
  });
  const isNews = structuredContent != null && !repeats(content, structuredContent);
  if (isNews) parts.push(JSON.stringify(structuredContent));
  return parts.join('\n') || '(no output)';
}

/** Whether the text says the same: as JSON, or as the one value that a server has wrapped. */
function repeats(content: ContentBlock[], structured: unknown): boolean {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const values = isFields(structured) ? Object.values(structured) : [];
  const parsed = texts.map(parseIfJson);
  const readings = [...texts, ...parsed, ...(texts.length > 0 ? [texts, parsed] : [])];
  return [structured, ...(values.length === 1 ? values : [])].some((value) =>
    readings.some((reading) => JSON.stringify(reading) === JSON.stringify(value)),
  );
}

function textOfBlock(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource':
      return 'text' in block.resource
        ? block.resource.text
        : `[Binary resource ${block.resource.uri}, not shown]`;
    default:
      return `[${block.mimeType} ${block.type}, not shown]`;
  }
}
