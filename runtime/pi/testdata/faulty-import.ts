const recurse = () => 1 + recurse();
recurse();
export default () => {};
