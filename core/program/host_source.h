#pragma once

#include "core/binary/line_table.h"
#include "core/compile/build.h"
#include "core/program/program.h"
#include "core/program/runtime_calls.h"
#include "core/source/tokens.h"

#include <unordered_map>

namespace kp {

/// Traces what a running program does to the user's own lines.
class HostSource {
public:
    /// The build and the sources must outlast it.
    HostSource(const fs::path& executable, const Build& build, const ProgramSources& sources);

    /// The sources, and then the user's headers.
    const std::vector<std::string>& userFiles() const { return m_userFiles; }
    /// The innermost that is the user's. Line 0 where none is.
    SourceLine callerOf(const runtime::Callers& callers);
    /// "d_a" for the line `cudaMalloc((void**)&d_a, size);`. Empty where it does not plainly name a pointer. Call it
    /// once for each allocation: a line that makes several, with no branch between them, gives its names in turn.
    std::string pointerAllocatedOn(const SourceLine& place);
    /// Whether the line has a call of `function` as a statement of its own, whose result nothing can look at.
    bool discardsResult(const SourceLine& place, std::string_view function);

private:
    struct TokenizedFile {
        std::vector<Token> tokens;
        std::vector<int> lines; ///< Of each token.
    };

    const std::optional<SourceLine>& userLineAt(std::uint64_t returnAddress);
    const TokenizedFile& tokensOf(const std::string& file);

    LineTable m_lines;
    std::span<const FolderAlias> m_aliases;
    std::vector<std::string> m_userFiles;
    SourceFiles m_files;
    std::unordered_map<std::uint64_t, std::optional<SourceLine>> m_knownLines;
    std::map<std::string, TokenizedFile> m_tokenized;
    std::map<std::pair<std::string, int>, std::size_t> m_allocationCounts; ///< By file and line.
};

} // namespace kp
