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
    inert: [
      AddImmutable, AddImmutableDeferred, AddOptional, AddOptionalDeferred, AddReadonly, AddReadonlyDeferred, ArrayOptions,
      BigIntPattern, Broaden, Call, CallConstruct, CanComposite, CapitalizeAction, CapitalizeDeferred, CapitalizeInstantiate,
      CollapseToObject, Compare, CompareResultDisjoint, CompareResultEqual, CompareResultLeftInside, CompareResultRightInside,
      Composite, Conditional, ConditionalAction, ConditionalDeferred, ConditionalInstantiate, ConstructorOptions,
      ConstructorParameters, ConstructorParametersAction, ConstructorParametersDeferred, ConstructorParametersInstantiate,
      ConvertToIntegerKey, CyclicCandidates, CyclicCheck, CyclicDependencies, CyclicExtends, CyclicOptions, CyclicTarget,
      DecodeBuilder, Deferred, Dependent, DependentOptions, Distribute, EncodeBuilder, EvaluateAction, EvaluateDeferred,
      EvaluateDependent, EvaluateEnum, EvaluateInstantiate, EvaluateIntersect, EvaluateTemplateLiteral, EvaluateType,
      EvaluateUnion, EvaluateUnionFast, ExcludeAction, ExcludeDeferred, ExcludeInstantiate, Extends, ExtendsResult, ExtractAction,
      ExtractDeferred, ExtractInstantiate, Flatten, FunctionOptions, Generic, Identifier, IndexAction, IndexDeferred,
      IndexInstantiate, Infer, InstanceType, InstanceTypeAction, InstanceTypeDeferred, InstanceTypeInstantiate, Instantiate,
      InstantiateCyclic, IntegerKey, IntegerPattern, InterfaceAction, InterfaceDeferred, InterfaceInstantiate, IntersectOptions,
      InvalidLiteralValue, IsCall, IsDeferred, IsDependent, IsEnumValue, IsGeneric, IsIdentifier, IsInfer, IsInterfaceDeferred,
      IsLiteralBigInt, IsLiteralBoolean, IsLiteralNumber, IsLiteralString, IsLiteralValue, IsParameter, IsRefinement, IsRest,
      IsTemplateLiteralDeferred, IsTemplateLiteralFinite, IsTemplateLiteralPattern, IsTypeScriptEnumLike, KeyOfAction,
      KeyOfDeferred, KeyOfInstantiate, KeysToIndexer, LiteralTypeName, LowercaseAction, LowercaseDeferred, LowercaseInstantiate,
      Mapped, MappedAction, MappedDeferred, MappedInstantiate, Module, ModuleDeferred, ModuleInstantiate, Narrow, NeverPattern,
      NonNullableAction, NonNullableDeferred, NonNullableInstantiate, NumberKey, NumberPattern, ObjectOptions, OmitAction,
      OmitDeferred, OmitInstantiate, Parameter, Parameters, ParametersAction, ParametersDeferred, ParametersInstantiate,
      ParsePatternIntoTypes, ParseTemplateIntoTypes, PartialAction, PartialDeferred, PartialInstantiate, PickAction, PickDeferred,
      PickInstantiate, Priority, PropertyKeys, PropertyValues, ReadonlyObjectAction, ReadonlyObjectDeferred,
      ReadonlyObjectInstantiate, ReadonlyType, RecordAction, RecordDeferred, RecordFromPattern, RecordInstantiate, RecordOptions,
      RecordPatternToType, RefInstantiate, RefineAdd, RemoveImmutable, RemoveImmutableDeferred, RemoveOptional,
      RemoveOptionalDeferred, RemoveReadonly, RemoveReadonlyDeferred, RequiredAction, RequiredArray, RequiredDeferred,
      RequiredInstantiate, Rest, ReturnType, ReturnTypeAction, ReturnTypeDeferred, ReturnTypeInstantiate, Script, StringKey,
      StringPattern, TemplateLiteralCreate, TemplateLiteralDecode, TemplateLiteralDecodeUnsafe, TemplateLiteralDeferred,
      TemplateLiteralEncode, TemplateLiteralFromString, TemplateLiteralFromTypes, TupleOptions, TypeScriptEnumToEnumValues,
      UncapitalizeAction, UncapitalizeDeferred, UncapitalizeInstantiate, UnionOptions, UppercaseAction, UppercaseDeferred,
      UppercaseInstantiate, WithAction, WithDeferred, WithInstantiate, _Array_, _Function_, _Object_,
    ]
    gaps: >-
      An export that is not built in, such as Script or Mapped, comes from the extension's own installed typebox. If there is
      none, calling it throws and is diagnosed. The other subpaths, such as typebox/format, must be installed too, and their
      settings do not reach the built-in modules.
  typebox/value:
    doc: Checks, converts and mends values by a schema.
    aliases: ["@sinclair/typebox/value"]
    exports: [
      Assert, AssertError, Check, Clean, Clone, Convert, Create, CreateError, Decode, DecodeError, Default, Diff, Encode,
      EncodeError, Equal, Errors, HasCodec, Parse, ParseError, Patch, Pointer, Value,
    ]
    inert: [
      DecodeUnsafe, Delete, Edit, EncodeUnsafe, Hash, Insert, IsOptionalUndefined, Parser, Pipeline, Repair, UnionPrioritySort,
      UnionScoreSelect, Update,
    ]
    gaps: References resolve by name, $id, $anchor or pointer, and not against a base address. $dynamicRef and $recursiveRef are ignored.
  typebox/compile:
    doc: The operations of typebox/value, bound to one schema.
    aliases: ["@sinclair/typebox/compile"]
    exports: [Compile, Validator]
    inert: [Code]
    gaps: No code is generated, so a validator has no Code method.
  "@sinclair/typebox/compiler":
    doc: The compiler's name in TypeBox 0.34.
    exports: [TypeCompiler]
    gaps: An error has only path, value and message, and is worded as in TypeBox 1.3.
