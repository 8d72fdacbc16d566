version: 1
modules:
  typebox:
    doc: Builders of JSON Schemas, as in TypeBox 1.3. Each is also a member of `Type`.
    aliases: [typebox/type, "@sinclair/typebox"]
    exports: [
      Type,
      Any, Array, BigInt, Boolean, Constructor, Cyclic, Enum, Function, Integer, Intersect, Literal, Never, "Null", Number, Object,
      Record, Ref, String, Symbol, TemplateLiteral, This, Tuple, Undefined, Union, Unknown, Unsafe, Void,
      Codec, Decode, Encode, Immutable, Optional, Readonly, Refine, With,
      Capitalize, Evaluate, Exclude, Extract, Index, Interface, KeyOf, Lowercase, NonNullable, Omit, Partial, Pick, ReadonlyObject,
      RecordKey, RecordPattern, RecordValue, Required, Uncapitalize, Uppercase,
      IsAny, IsArray, IsBigInt, IsBoolean, IsCodec, IsConstructor, IsCyclic, IsEnum, IsFunction, IsImmutable, IsInteger, IsIntersect,
      IsKind, IsLiteral, IsNever, IsNull, IsNumber, IsObject, IsOptional, IsReadonly, IsRecord, IsRef, IsRefine, IsSchema, IsString,
      IsSymbol, IsTemplateLiteral, IsThis, IsTuple, IsUndefined, IsUnion, IsUnknown, IsUnsafe, IsVoid,
    ]
