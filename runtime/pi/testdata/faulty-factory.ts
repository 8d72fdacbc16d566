export default function factory() {
  return [factory()];
}
