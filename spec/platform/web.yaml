version: 1
modules:
  node:url:
    doc: The URL standard, file URLs, and the legacy parser.
    aliases: [url]
    exports: [URL, URLSearchParams, Url, domainToASCII, domainToUnicode, fileURLToPath, format, parse, pathToFileURL, resolve, urlToHttpOptions]
    gaps: No URLPattern and no URL.createObjectURL.
  node:perf_hooks:
    doc: The clock, with marks, measures and their observers.
    aliases: [perf_hooks]
    exports: [Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver, PerformanceObserverEntryList, performance]
    gaps: No histograms, and no figures on the event loop or the garbage collector.
  node:module:
    doc: require for ES modules, and the names of Node's modules.
    aliases: [module]
    exports: [Module, builtinModules, constants, createRequire, enableCompileCache, isBuiltin, syncBuiltinESMExports]
    gaps: No hooks into loading (register, registerHooks, Module._load, require.extensions).
