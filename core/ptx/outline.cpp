#include "core/ptx/outline.h"

#include "core/base/text.h"
#include "core/ptx/data_flow.h"
#include "core/ptx/index_pattern.h"
#include "core/ptx/line_info.h"

#include <algorithm>
#include <map>
#include <set>

namespace kp {
namespace {

std::uint32_t takeCount(ptx::Lexer& words) {
    return static_cast<std::uint32_t>(parseUnsigned(words.take()).value_or(1));
}

using WordSet = std::set<std::string_view>;

std::optional<Scalar> scalarOf(std::string_view word) {
    const auto bits = word.size() > 2 && word[0] == '.' ? parseUnsigned(word.substr(2)) : std::nullopt;
    if (!bits)
        return std::nullopt;
    if (word[1] == 'f')
        return *bits == 64 ? Scalar::F64 : (*bits == 32 ? Scalar::F32 : Scalar::F16);
    return integerOfSize(*bits / 8, word[1] == 's');
}

class OutlineReader {
public:
    explicit OutlineReader(std::string_view ptx) : m_words(ptx) {}

    PtxOutline read() {
        bool isExternal = false;
        while (!m_words.peek().empty()) {
            const std::string_view word = m_words.take();
            if (word == ".entry")
                readEntry();
            else if (word == ".func")
                readFunction();
            else if (word == ".global" && !isExternal)
                m_outline.globalVariables.emplace_back(takeDeclaredName());
            else if (word == ".const" && !isExternal)
                m_outline.constantVariables.emplace_back(takeDeclaredName());
            else if (word == ".shared" && isExternal)
                m_dynamicShared.insert(takeDeclaredName());
            else if (word == ".section")
                break; // Only debug data follows.
            isExternal = word == ".extern";
        }
        for (PtxEntry& entry : m_outline.entries)
            noteUses(entry);
        return std::move(m_outline);
    }

private:
    std::string_view takeDeclaredName() {
        while (m_words.peek().starts_with('.') || parseUnsigned(m_words.peek()) || m_words.peek() == "(" ||
               m_words.peek() == ")")
            m_words.take();
        return m_words.take();
    }

    void readParameter(PtxEntry& entry) {
        Scalar scalar = Scalar::U8;
        std::optional<std::uint32_t> count;
        std::uint32_t alignment = 1;
        bool isPointer = false; // An alignment after .ptr is that of what it points to.
        while (!m_words.peek().empty() && m_words.peek() != "," && m_words.peek() != ")") {
            const std::string_view word = m_words.take();
            scalar = scalarOf(word).value_or(scalar);
            isPointer = isPointer || word == ".ptr";
            if (word == "[")
                count = count.value_or(1) * takeCount(m_words);
            else if (word == ".align" && !isPointer)
                alignment = takeCount(m_words);
        }
        const std::uint64_t step = std::max<std::uint64_t>(alignment, sizeOf(scalar));
        const std::uint64_t end =
            entry.parameterTypes.empty() ? 0 : entry.parameterOffsets.back() + entry.parameterTypes.back().size;
        entry.parameterOffsets.push_back(static_cast<std::uint32_t>((end + step - 1) / step * step));
        const Type element = Type::ofScalar(scalar, std::string(nameOf(scalar)));
        entry.parameterTypes.push_back(count ? Type::arrayOf(element, *count) : element);
    }

    Dim3 readDim3() {
        Dim3 size{.x = takeCount(m_words)};
        size.y = m_words.accept(",") ? takeCount(m_words) : 1;
        size.z = m_words.accept(",") ? takeCount(m_words) : 1;
        return size;
    }

    /// Reads up to the body and through it. Returns false for a declaration, which has none.
    bool readBody(std::string_view name, KernelTraits& traits) {
        for (auto word = m_words.take(); word != "{"; word = m_words.take()) {
            if (word == ";" || word.empty())
                return false;
            if (word == ".maxntid")
                traits.maxBlock = readDim3();
            else if (word == ".reqntid")
                traits.requiredBlock = readDim3();
            else if (word == ".reqnctapercluster")
                traits.requiredCluster = readDim3();
            else if (word == ".maxclusterrank")
                traits.maxClusterBlocks = takeCount(m_words);
        }
        WordSet& used = m_wordsUsedBy[name];
        for (int depth = 1; depth > 0 && !m_words.peek().empty();) {
            const std::string_view word = m_words.take();
            depth += static_cast<int>(word == "{") - static_cast<int>(word == "}");
            const bool isNumberedRegister = word.starts_with('%') && isDigit(word.back()) && word != "%envreg2";
            if (!isNumberedRegister)
                used.insert(word);
            if (word == ".shared")
                readSharedArray(traits);
        }
        return true;
    }

    /// ".align 4 .b8 tile[512]", whose alignment is nearly always its element's size.
    void readSharedArray(KernelTraits& traits) {
        const std::uint32_t alignment = m_words.accept(".align") ? std::max(takeCount(m_words), 1U) : 1;
        takeDeclaredName();
        const std::uint32_t elements = m_words.accept("[") ? takeCount(m_words) / alignment : 0;
        if (elements > 32 && (traits.smallestSharedArray == 0 || elements < traits.smallestSharedArray))
            traits.smallestSharedArray = elements;
    }

    void readEntry() {
        const std::string_view name = m_words.take();
        PtxEntry entry{.symbol = std::string(name)};
        if (m_words.accept("(")) {
            while (m_words.accept(".param")) {
                readParameter(entry);
                m_words.accept(",");
            }
        }
        const std::string_view start = m_words.rest();
        if (!readBody(name, entry.traits))
            return;
        const std::string_view body = start.substr(0, start.size() - m_words.rest().size());
        entry.traits.indexing = readIndexPattern(body, entry.parameterTypes.size());
        m_flows[entry.symbol] = readDataFlow(body);
        m_outline.entries.push_back(std::move(entry));
    }

    void readFunction() {
        if (m_words.accept("(")) {
            while (!m_words.peek().empty() && m_words.take() != ")") {
            }
        }
        KernelTraits unused;
        readBody(m_words.take(), unused);
    }

    WordSet wordsReachedFrom(std::string_view function) const {
        WordSet reached;
        std::vector<std::string_view> pending{function};
        while (!pending.empty()) {
            const auto body = m_wordsUsedBy.find(pending.back());
            pending.pop_back();
            if (body == m_wordsUsedBy.end())
                continue;
            for (const std::string_view word : body->second) {
                if (reached.insert(word).second)
                    pending.push_back(word);
            }
        }
        return reached;
    }

    void noteUses(PtxEntry& entry) const {
        const WordSet reached = wordsReachedFrom(entry.symbol);
        const auto uses = [&](std::string_view word) { return reached.contains(word); };
        const DataFlow& flow = m_flows.at(entry.symbol);
        KernelTraits& traits = entry.traits;
        traits.prints = uses("vprintf");
        // An index that is only printed, or that picks the thread which prints, must not change the guess.
        const auto usesIndex = [&](const std::string& index) {
            return traits.prints && flow.addressIndices ? std::ranges::count(*flow.addressIndices, index) > 0
                                                        : uses(index);
        };
        // Code that flattens its thread index, as CUB's does, reads %tid.y whatever the shape of the launch.
        // Only a block index, or a thread index with no block index at all, tells of a second dimension.
        const auto usesAxis = [&](const std::string& axis) {
            return usesIndex("%ctaid." + axis) ||
                   (usesIndex("%tid." + axis) && !usesIndex("%ctaid.x") && !usesIndex("%tid.z"));
        };
        traits.dimensions = usesAxis("z") ? 3 : (usesAxis("y") ? 2 : 1);
        traits.ignoresData = flow.ignoresData;
        traits.loopParameters = flow.loopParameters;

        traits.loadedParameters = flow.loadedParameters;
        for (const auto* variables : {&m_outline.constantVariables, &m_outline.globalVariables})
            std::ranges::copy_if(*variables, std::back_inserter(traits.variableSymbols),
                                 [&](const std::string& symbol) { return !symbol.starts_with('$') && uses(symbol); });
        traits.syncsGrid = uses("%envreg2"); // Where the driver puts the grid barrier's address.
        traits.usesDynamicShared = std::any_of(m_dynamicShared.begin(), m_dynamicShared.end(), uses);
        for (const std::string_view word : reached) {
            if (word.starts_with("tex.") || word.starts_with("tld4."))
                noteTexture(word, traits.textures);
            else if (word.starts_with("suld.") || word.starts_with("sust."))
                noteSurface(word, traits.surfaces);
        }
    }

    static void noteDimensions(std::string_view opcode, TexelUse& use) {
        use.dimensions = std::max(use.dimensions, contains(opcode, ".3d") ? 3 : (contains(opcode, ".2d") ? 2 : 1));
    }

    /// "tex.2d.v4.f32.f32" has the type of its result, and then that of its coordinates.
    static void noteTexture(std::string_view opcode, TexelUse& use) {
        noteDimensions(opcode, use);
        use.isByIndex = use.isByIndex || (contains(opcode, ".1d") && opcode.ends_with(".s32"));
        use.gathers = use.gathers || opcode.starts_with("tld4");
        if (!contains(opcode, ".v4.f32"))
            use.type = contains(opcode, ".v4.s32") ? "int" : "uint";
    }

    /// "sust.b.2d.v4.b8.trap" tells only the size, so the commonest type of that size stands in.
    static void noteSurface(std::string_view opcode, TexelUse& use) {
        noteDimensions(opcode, use);
        const std::string_view count = contains(opcode, ".v4") ? "4" : (contains(opcode, ".v2") ? "2" : "");
        use.type = contains(opcode, ".b8") ? "uchar" : (contains(opcode, ".b16") ? "ushort" : "float");
        use.type += contains(opcode, ".b64") ? (count.empty() ? "2" : "4") : count;
    }

    ptx::Lexer m_words;
    PtxOutline m_outline;
    WordSet m_dynamicShared;
    std::map<std::string, DataFlow> m_flows;
    std::map<std::string_view, WordSet> m_wordsUsedBy;
};

} // namespace

PtxOutline outlinePtx(std::string_view ptx) {
    return OutlineReader(ptx).read();
}

std::optional<SourceLine> sourceOfPtxLine(std::string_view ptx, std::size_t ptxLine) {
    ptx::LineInfo lines;
    ptx::Location found;
    for (ptx::Reader words(ptx); !words.peek().empty();) {
        const bool isAbove = words.line() <= ptxLine;
        if (!lines.takeLeniently(words))
            words.take();
        else if (isAbove)
            found = lines.locations[lines.current];
    }
    if (found.line == 0 || !lines.files.contains(found.file))
        return std::nullopt;
    return SourceLine{lines.files[found.file], static_cast<int>(found.line)};
}

} // namespace kp
