// Generated on import. The plugin's work is in the contributions of its manifest.
module.exports = {};
