exports.Script = () => "installed";
