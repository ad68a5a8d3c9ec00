// Unpacked beside `sandbox/js`, as any worker is.
import { note, serve } from "../../sandbox/js/channel.ts";
import { Realm, TIMED_OUT, within } from "../../sandbox/js/realm.ts";

// What code would hold if it did find a way to the host.
const host = Deno;

serve(({ place, code }: { place: "main" | "guest" | "escaped"; code: string }) => {
  note(place);
  const run = () => (place === "guest"
    ? new Realm().evaluate(code)
    : new Function("host", `return ${code}`)(place === "escaped" ? host : null));
  const result = within(3000, run);
  return { text: result === TIMED_OUT ? "timed out" : `${result}` };
});
