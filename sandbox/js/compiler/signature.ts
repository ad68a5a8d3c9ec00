// Finds a function by name, and describes its signature.

import type * as TS from "typescript";
import type { Signature } from "../wire.ts";
import { Describer } from "./describe.ts";
import type { Compiled } from "./project.ts";
import { ts } from "./typescript.ts";

export interface Found {
  signature: Signature;
  line: number;
}

function lookUp({ program, source }: Compiled, name: string): TS.Symbol | undefined {
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(source);
  const local = checker.resolveName(name, source, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, false);
  const declaredHere = local?.declarations?.some((declaration) => declaration.getSourceFile() === source);
  const symbol = declaredHere ? local : module && checker.tryGetMemberInModuleExports(name, module);
  if (symbol === undefined) return undefined;
  return symbol.flags & ts.SymbolFlags.Alias
    ? checker.getAliasedSymbol(symbol)
    : checker.getExportSymbolOfSymbol(symbol);
}

export function findSignature(compiled: Compiled, name: string): Found | undefined {
  const checker = compiled.program.getTypeChecker();
  const [first = "", member] = name.split(".");
  let symbol = lookUp(compiled, first);
  let receiver: TS.Type | undefined;
  if (symbol && member !== undefined) {
    const instance = symbol.flags & ts.SymbolFlags.Class ? checker.getDeclaredTypeOfSymbol(symbol) : undefined;
    const method = instance?.getProperty(member);
    receiver = method && instance;
    symbol = method ?? checker.getTypeOfSymbol(symbol).getProperty(member);
  }
  if (symbol === undefined) return undefined;

  // The annotation of a `const` is what callers see. Where it is unresolved, the function's own types are all we have.
  let calls = checker.getTypeOfSymbol(symbol).getCallSignatures();
  const declaration = symbol.valueDeclaration;
  if (calls.length === 0 && declaration && ts.isVariableDeclaration(declaration) && declaration.initializer) {
    calls = checker.getTypeAtLocation(declaration.initializer).getCallSignatures();
  }
  if (calls.length === 0) return undefined;

  const describer = new Describer(compiled.program, declaration?.getSourceFile().text ?? "");
  const overloads = calls.map((call) => describer.overload(call));
  if (receiver) {
    const self = { name: "this", type: describer.fieldsOf(receiver), optional: false, rest: false };
    for (const { parameters } of overloads) parameters.unshift(self);
  }
  const start = declaration?.getSourceFile() === compiled.source ? declaration.getStart() : 0;
  const line = compiled.source.getLineAndCharacterOfPosition(start).line + 1;
  return { signature: { overloads, definitions: describer.definitions }, line };
}
