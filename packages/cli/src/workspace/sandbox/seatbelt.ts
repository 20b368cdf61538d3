import { dirname, join } from 'node:path';
import type { Bounds, Rule } from './bounds.js';

/** What any command-line program needs of macOS. The keychain and the desktop are not among it. */
export const BASE_PROFILE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm file-read*)
(allow signal process-info* (target same-sandbox))
(allow user-preference-read)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.logd"))
(allow file-write-data file-ioctl
  (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/stdout" "/dev/stderr")
  (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow system-socket (socket-domain AF_UNIX))`;

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&')}"`;

/** The profile for `sandbox-exec`, in which the last rule that matches decides. */
export function seatbeltProfile(bounds: Bounds, scratch: string): string {
  const fixed = new Set(bounds.watched.keys());
  for (const { path } of bounds.rules) {
    // Renaming a folder would take the protected files in it out of the way.
    for (let up = dirname(path); bounds.isWritable(up); up = dirname(up)) fixed.add(up);
  }
  return [
    BASE_PROFILE,
    `(allow network-outbound (remote unix-socket (literal ${quoted(join(scratch, 'gate'))})))`,
    ...bounds.rules.map(clausesFor),
    ...[...fixed].map(
      (path) => `(deny file-write-create file-write-unlink (literal ${quoted(path)}))`,
    ),
  ].join('\n');
}

function clausesFor({ path, access }: Rule): string {
  const below = `(subpath ${quoted(path)})`;
  const may = (allowed: boolean) => (allowed ? 'allow' : 'deny');
  return [
    `(${may(access !== 'none')} file-read-data ${below})`,
    `(${may(access === 'write')} file-write* ${below})`,
    `(${may(access === 'write')} network-bind (local unix-socket ${below}))`,
    `(${may(access === 'write')} network-outbound (remote unix-socket ${below}))`,
  ].join('\n');
}
