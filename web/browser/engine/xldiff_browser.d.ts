// What wasm-bindgen makes of `functions/browser/bindings.rs`. `scripts/build-page` writes the module itself.

export default function load(): Promise<unknown>;

export function run(
  request: string,
  workbooks: Uint8Array[],
  listener: (kind: string, text: string) => void,
): Map<string, Uint8Array<ArrayBuffer>>;
