/** By its first bytes: Slack types many archives as `binary`, and a rotated log may be `app.log.1` or `app.log.2.gz`. */
export function archiveKind(bytes: Uint8Array): "gzip" | "zip" | "tar" | undefined {
  const start = Buffer.from(bytes.subarray(0, 263)).toString("latin1");
  if (start.startsWith("\x1f\x8b")) return "gzip";
  if (start.startsWith("PK\x03\x04") || start.startsWith("PK\x05\x06")) return "zip";
  return ["ustar\0", "ustar "].includes(start.slice(257)) && start.includes("\0") ? "tar" : undefined;
}
