#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// PTX and SASS in the form in which people read them. The readers take any text, and never fail.
namespace kp {

enum class AssemblyLanguage { Ptx, Sass };

/// A source line that code came from, and the call through which it was inlined.
struct SourceFrame {
    std::uint32_t file = 0;   ///< In Listing::files.
    int line = 0;             ///< From 1.
    std::uint32_t caller = 0; ///< An earlier frame, or 0.
};

enum class LineKind : std::uint8_t { Layout, Declaration, Label, Instruction };

struct ListingLine {
    std::string text;
    LineKind kind = LineKind::Layout;
    bool endsInAddress = false; ///< Its last operand is a place in the code, which moves with whatever comes before.
    std::uint32_t frame = 0;    ///< The innermost, or 0 where the source is unknown.
};

/// A function or a variable of the module, or without a symbol a line of its heading.
struct ListingPart {
    std::string symbol;
    bool isFunction = false;
    std::size_t first = 0; ///< Its lines, in Listing::lines.
    std::size_t end = 0;
    std::vector<std::string> uses; ///< The symbols of the other parts that it names.
};

struct Listing {
    AssemblyLanguage language = AssemblyLanguage::Ptx;
    std::vector<std::string> files;
    std::vector<SourceFrame> frames{1}; ///< The first stands for none.
    std::vector<ListingLine> lines;
    std::vector<ListingPart> parts; ///< In order. Only empty lines lie between them.

    std::string text() const;
    std::size_t instructionCount() const;
    /// Null where there is none.
    const ListingPart* find(std::string_view symbol) const;
};

/// One statement on each line, without comments, line and debug information, register declarations or unused labels.
/// A function's parameters lose its name from theirs.
Listing readPtxListing(std::string_view ptx);

/// From what `nvdisasm --print-code` writes, with or without `--print-line-info-inline`. Addresses and padding are
/// left out, and labels count from each function's start.
Listing readSassListing(std::string_view output);

/// The function, then the others that it reaches and the variables that they name. Empty where there is no such symbol.
Listing listingOfKernel(const Listing& module, std::string_view symbol);

/// An instruction's line in pieces, any of which may be empty.
struct InstructionText {
    std::string_view guard;  ///< "@!P0".
    std::string_view opcode; ///< With its modifiers.
    std::string_view operands;
};

InstructionText splitInstruction(std::string_view line);

} // namespace kp
