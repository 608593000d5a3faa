#pragma once

#include "core/base/bytes.h"

#include <map>
#include <optional>
#include <string>
#include <variant>

/// A PTX module as it is written. Names are not resolved and opcodes are not interpreted.
namespace kp::ptx {

enum class TypeKind { Predicate, Bits, Unsigned, Signed, Float, BFloat, Other };

/// ".f16x2" is {Float, 32, 2}. Other stands for .tf32, the 8-bit and smaller floats, and opaque types.
struct Type {
    TypeKind kind = TypeKind::Bits;
    unsigned bits = 32; ///< Of the whole; 1 for a predicate.
    unsigned packed = 1;

    unsigned bytes() const { return (bits + 7) / 8; }
    bool isInteger() const { return kind == TypeKind::Bits || kind == TypeKind::Unsigned || kind == TypeKind::Signed; }
    bool isFloating() const { return kind == TypeKind::Float || kind == TypeKind::BFloat; }
    bool operator==(const Type&) const = default;
};

/// From "u32", without the dot. Nothing for a word that names no type.
std::optional<Type> typeNamed(std::string_view name);

enum class Space { Register, Parameter, Local, Shared, Global, Constant, Generic };

struct Operand {
    enum class Kind {
        Name,    ///< A register, variable, function or label, with `bits` added to it: "%r1", "%tid.x", "table+8".
        Integer, ///< In two's complement.
        Single,  ///< 0f3F800000.
        Double,  ///< 0d3FF0000000000000, or a decimal such as 1.5.
        Address, ///< [name+bits]; the name is empty in [1024]. In [t, {x, y}], `parts` holds all after the first.
        Vector,  ///< {a, b}.
        List,    ///< (a, b), in a call.
        Pair,    ///< a|b.
        Sink,    ///< _.
    };

    Kind kind = Kind::Name;
    std::string name;
    std::uint64_t bits = 0;
    bool isNegated = false; ///< !%p1.
    std::vector<Operand> parts;
};

/// A .loc. File 0 means that none has come yet; line 0 is the compiler's word for "no one line".
struct Location {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    /// Index in Module::locations of the call that this was inlined at; always less than this location's own.
    std::optional<std::uint32_t> inlinedAt;
};

struct Instruction {
    std::optional<Operand> guard;
    std::string opcode;                 ///< "ld".
    std::vector<std::string> modifiers; ///< In order, without dots: "global", "L2::128B", "v4", "f32".
    std::vector<Operand> operands;
    std::uint32_t location = 0; ///< In Module::locations.
    std::uint32_t ptxLine = 0;

    /// "ld.global.v4.f32".
    std::string spelling() const;
};

/// An address among a variable's initial bytes: `symbol`, `generic(symbol)+8`, or one byte of it, `0xFF00(symbol)`.
struct Relocation {
    std::uint64_t offset = 0; ///< In the variable.
    std::string symbol;
    std::int64_t addend = 0;
    bool isGeneric = false;
    unsigned firstByte = 0; ///< Of the address.
    unsigned bytes = 8;
};

struct Variable {
    Space space = Space::Register;
    std::string name;
    Type type;
    unsigned vectorLength = 1;
    std::uint32_t alignment = 1;  ///< As declared, or else the element's size.
    std::uint64_t bytes = 0;      ///< Of the whole; 0 for `name[]` without a value.
    std::uint32_t rangeCount = 0; ///< The 8 of `.reg .b32 %r<8>`, whose name is "%r"; 0 for a single name.
    bool isExternal = false;
    bool isVisible = false; ///< To other modules.
    bool isPointer = false; ///< A parameter marked .ptr.
    Bytes initial;          ///< No longer than `bytes`; the rest is zero.
    std::vector<Relocation> relocations;
};

struct Label {
    std::string name;
};

/// `name: .branchtargets a, b;`. The lists and prototypes of indirect calls are dropped.
struct BranchTargets {
    std::string name;
    std::vector<std::string> labels;
};

/// The braces of a nested block, which are balanced. Its variables and labels hide outer ones of the same names.
struct OpenScope {};
struct CloseScope {};

using Statement = std::variant<Instruction, Variable, Label, BranchTargets, OpenScope, CloseScope>;

struct Function {
    std::string name;
    bool isEntry = false;
    bool hasBody = false;
    bool isVisible = false; ///< To other modules.
    std::vector<Variable> results;
    std::vector<Variable> parameters;
    std::vector<Statement> body;
    std::uint32_t debugUnit = 0; ///< In Module::debugUnits, if there are any.
};

/// The DWARF of one compilation, as the text between the braces of each section, by its name.
using DebugSections = std::map<std::string, std::string>;

struct Module {
    int capability = 0; ///< From .target: 90 for sm_90a.
    std::vector<Variable> variables;
    std::vector<Function> functions; ///< Each once: a definition takes the place of its declaration.
    std::map<std::uint32_t, std::string> files;
    std::vector<Location> locations{1};    ///< The first is the unknown place.
    std::vector<DebugSections> debugUnits; ///< One for each module that was linked.
};

/// Skips tuning directives. Throws Error, with the PTX line, for text that is not PTX.
Module parse(std::string_view text);

/// The same for modules that follow each other in one text, as separate compilation gives them. Of several visible
/// definitions of a name, the first counts.
Module parseAndLink(std::string_view texts);

} // namespace kp::ptx
