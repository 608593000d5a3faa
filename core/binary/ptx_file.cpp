#include "core/binary/ptx_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/kernel_names.h"
#include "core/ptx/lexer.h"
#include "core/types/target.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

Error cutShort() {
    return badInput("The PTX is cut short.");
}

/// NVRTC ends its text with a NUL, and a fatbin pads it with more.
std::string_view withoutPadding(std::string_view text) {
    return text.substr(0, text.find_last_not_of('\0') + 1);
}

struct Header {
    std::string_view version;
    Target target;
    std::string_view banner; ///< The comments before it.
};

Header readHeader(std::string_view text) {
    ptx::Lexer words(text);
    if (words.peek().empty())
        throw cutShort();
    Header header{.banner = text.substr(0, words.peek().data() - text.data())};
    words.take();
    header.version = words.take();
    const bool hasTarget = words.accept(".target");
    const std::string_view target = words.take();
    if (words.rest().empty() && words.peek().empty() && !text.ends_with('\n'))
        throw cutShort();
    if (!hasTarget || !(target.starts_with("sm_") || target.starts_with("compute_")))
        throw badInput("The PTX names no target.");
    header.target = Target::parse(target);
    header.target.isPtx = true;
    return header;
}

/// Finds the next of a few rare characters with memchr, which is many times quicker than a loop over the text.
class CharacterFinder {
public:
    explicit CharacterFinder(std::string_view text) : m_text(text) {
        std::transform(marks.begin(), marks.end(), m_next.begin(), [&](char mark) { return text.find(mark); });
    }

    std::size_t firstFrom(std::size_t position) {
        for (std::size_t index = 0; index < marks.size(); ++index) {
            if (m_next[index] < position)
                m_next[index] = m_text.find(marks[index], position);
        }
        return *std::min_element(m_next.begin(), m_next.end());
    }

private:
    static constexpr std::array marks{'{', '}', '/', '"', 'y'}; // The y of ".entry".

    std::string_view m_text;
    std::array<std::size_t, marks.size()> m_next{};
};

/// Just past the comment or string that starts at `at`; just past `at` where none does.
std::size_t endOfCommentOrString(std::string_view text, std::size_t at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with('"'))
        return at + ptx::Lexer(rest).peek().size();
    if (rest.starts_with("//"))
        return std::min(text.find('\n', at), text.size());
    if (!rest.starts_with("/*"))
        return at + 1;
    const std::size_t end = text.find("*/", at + 2);
    if (end == nowhere)
        throw cutShort();
    return end + 2;
}

/// What follows the last body must be whole declarations, or directives that take no semicolon.
void requireWholeEnd(std::string_view tail) {
    bool isWhole = true;
    bool isInDeclaration = false;
    std::string_view directive;
    for (ptx::Lexer words(tail); !words.peek().empty();) {
        const std::string_view word = words.take();
        if (word == ";") {
            isWhole = true;
            isInDeclaration = false;
        } else if (word.starts_with('.')) {
            directive = word;
            isWhole = false;
            isInDeclaration = isInDeclaration ||
                              (word != ".version" && word != ".target" && word != ".address_size" && word != ".file");
        } else if (directive == ".file") {
            isWhole = ptx::isString(word) || (isWhole && !word.starts_with('"'));
        } else {
            isWhole = directive == ".address_size" ? word == "64" || word == "32" : directive == ".target";
        }
    }
    if (!isWhole || isInDeclaration)
        throw cutShort();
}

std::vector<std::string> entrySymbols(std::string_view text) {
    std::vector<std::string> symbols;
    std::size_t lastEntry = nowhere;
    std::size_t lastBodyEnd = 0;
    std::size_t depth = 0;
    CharacterFinder finder(text);
    for (std::size_t at = finder.firstFrom(0); at != nowhere; at = finder.firstFrom(at)) {
        const char mark = text[at];
        at = endOfCommentOrString(text, at);
        if (mark == 'y' && depth == 0 && text.substr(0, at).ends_with(".entry")) {
            lastEntry = at;
        } else if (mark == '{' && depth++ == 0 && lastEntry != nowhere) {
            const std::string_view head = text.substr(lastEntry, at - lastEntry);
            const std::string_view name = ptx::Lexer(head).peek();
            // With a semicolon it only declared a kernel, and the brace opens something else.
            if (ptx::isName(name) && head.find(';') == nowhere)
                symbols.emplace_back(name);
            lastEntry = nowhere;
        } else if (mark == '}') {
            if (depth-- == 0)
                throw badInput("The PTX closes a brace that it did not open.");
            lastBodyEnd = at;
        }
    }
    if (depth != 0)
        throw cutShort();
    requireWholeEnd(text.substr(lastBodyEnd));
    return symbols;
}

} // namespace

bool startsAsPtx(std::string_view start) {
    constexpr std::size_t longestBanner = 64U << 10U;
    start = start.substr(0, longestBanner);
    if (start.starts_with('\0'))
        return false;
    ptx::Lexer words(start);
    if (words.peek().empty())
        return contains(start, "Generated by NVIDIA NVVM") || contains(start, "Generated by LLVM NVPTX");
    return words.accept(".version") && (words.peek().empty() || ptx::isNumber(words.peek()));
}

BinarySummary summarizePtx(std::string_view text) {
    text = withoutPadding(text);
    if (text.find('\0') != nowhere)
        throw badInput("The PTX has zero bytes in its text.");
    return {.format = BinaryFormat::Ptx, .target = readHeader(text).target.name(), .symbols = entrySymbols(text)};
}

BinaryImage readPtx(std::string_view text) {
    text = withoutPadding(text);
    BinaryImage image{.format = BinaryFormat::Ptx, .target = summarizePtx(text).target, .ptx = std::string(text)};
    const Header header = readHeader(text);
    const std::string compiler = contains(header.banner, "LLVM NVPTX") ? "LLVM" : releaseNamedIn(header.banner);
    image.producer = fmt::format("{}{}PTX ISA {}", compiler, compiler.empty() ? "" : ", ", header.version);
    PtxOutline outline = outlinePtx(text);
    image.kernels = kernelsOf(outline);
    for (PtxEntry& entry : outline.entries)
        image.parameterOffsets[entry.symbol] = std::move(entry.parameterOffsets);
    return image;
}

std::string releaseNamedIn(std::string_view text) {
    constexpr std::string_view lead = "Cuda compilation tools, release ";
    const std::size_t start = text.find(lead);
    if (start == nowhere)
        return {};
    const std::string_view number = text.substr(start + lead.size(), 8);
    return "CUDA " + std::string(number.substr(0, number.find_first_not_of("0123456789.")));
}

} // namespace kp
