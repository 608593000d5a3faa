#pragma once

#include "core/source/scan/code.h"
#include "core/source/scan/macros.h"

#include <map>
#include <set>

namespace kp::scan {

/// The source, or a header of the user's.
struct ScannedFile {
    ScannedFile(std::string filePath, std::string_view original, Index index);
    ScannedFile(const ScannedFile&) = delete;
    ScannedFile& operator=(const ScannedFile&) = delete;

    std::string path;
    std::string text; ///< With plain characters in place of typographic ones, and no line that ends in a lone CR.
    std::vector<Lexeme> lexemes;
    LineTable lines;
    int firstTypographicLine = 0; ///< 0 where there is none.
    bool knowsNvrtc = false;      ///< It tests __CUDACC_RTC__, and so expects NVRTC's own answers.
};

enum class HeaderKind {
    Own,      ///< The user's, and scanned.
    Standard, ///< Of C, C++ or the operating system.
    Device,   ///< The toolkit's, and of use to kernels.
    Host,     ///< The toolkit's, for host code alone.
    Missing,
};

struct FoundHeader {
    HeaderKind kind = HeaderKind::Missing;
    std::string path;                  ///< Of one of the user's; the same however it was named.
    const std::string* text = nullptr; ///< Likewise.
    std::vector<std::string> macros;   ///< Some that a library's header defines, each as after "#define".
    bool isInstalled = false;          ///< Of one that is missing: nvcc would find it among the system's.
};

struct Include {
    Lexeme directive;
    std::string name;
    bool isQuoted = false;
    HeaderKind kind = HeaderKind::Missing;
    bool isInstalled = false;
};

/// A condition that tests a name which the scan does not know, and so took for undefined.
struct UnknownName {
    std::string name;
    Lexeme directive;
    bool isValueUsed = false; ///< As 0, rather than by `defined` or #ifdef.
    bool hasDefault = false;  ///< The next line defines it.
    std::size_t includesBefore = 0;
    Index endInFile = 0; ///< The #endif.
    Range taken;         ///< The unit's lexemes from the directive to there.
};

/// What a source is read with.
struct PreprocessorSetup {
    std::vector<std::string> macros; ///< Each as after "#define".
    std::function<FoundHeader(const std::string& name, bool isQuoted, const std::string& includer)> findHeader;
    /// The text of a macro that the host's compiler or library would have defined after these includes. Such a one is
    /// expanded only in conditions.
    std::function<std::optional<std::string_view>(std::string_view name, std::span<const Include>)> findSystemMacro;
    bool isForNvrtc = false;
};

/// A source and the user's headers, with conditions decided and macros expanded. Libraries are not read.
struct Unit {
    std::deque<ScannedFile> files; ///< The source comes first.
    std::vector<Lexeme> lexemes;
    std::vector<Include> includes;
    std::set<std::string_view> testedSystemMacros;
    std::vector<UnknownName> unknownNames;
    /// Conditions that ask which compiler this is or which headers it has, in words that get nvcc's answer from NVRTC.
    /// By file, and by lexeme there.
    std::map<std::pair<Index, Index>, std::string> restatedConditions;
    MacroTable macros;
    std::vector<std::shared_ptr<const std::string>> joinedLines; ///< Of directives. Macros point into them.

    const std::string& pathOf(const Lexeme& lexeme) const { return files[lexeme.file].path; }
    int lineOf(const Lexeme& lexeme) const;
};

/// Throws Error past a limit, and for a header that cannot be read.
void preprocess(const std::string& path, std::string_view source, const PreprocessorSetup& setup, Unit& unit);

} // namespace kp::scan
