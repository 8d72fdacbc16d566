const numbered = (prefix: string, names: string, first = 0): Record<string, number> =>
  Object.fromEntries(names.split(" ").map((name, index) => [prefix + name, first + index]));

const statuses = numbered(
  "Z_",
  "VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT",
  -6,
);

/** Names by number and numbers by name. */
export const codes = Object.freeze({
  ...statuses,
  ...Object.fromEntries(Object.entries(statuses).map(([name, value]) => [value, name])),
});

export const constants: Record<string, number> = Object.freeze({
  ...statuses,
  ...numbered("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK"),
  ...numbered("Z_", "DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED"),
  ...numbered("Z_", "DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1),
  Z_BEST_COMPRESSION: 9,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16384,
  ...numbered("BROTLI_OPERATION_", "PROCESS FLUSH FINISH"),
  ...numbered("BROTLI_MODE_", "GENERIC TEXT FONT"),
  ...numbered(
    "BROTLI_PARAM_",
    "MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT",
  ),
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0,
  BROTLI_MAX_QUALITY: 11,
  BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10,
  BROTLI_MAX_WINDOW_BITS: 24,
  BROTLI_DEFAULT_WINDOW: 22,
  ...numbered("ZSTD_e_", "continue flush end"),
  ...numbered("ZSTD_c_", "compressionLevel windowLog hashLog chainLog searchLog minMatch targetLength strategy", 100),
  ZSTD_CLEVEL_DEFAULT: 3,
});
