// The entry point under Deno.

import { cpuMs, serve } from "../../sandbox/js/channel.ts";
import { handler } from "./handler.ts";

serve(handler(`Deno ${Deno.version.deno} (V8 ${Deno.version.v8})`, cpuMs));
