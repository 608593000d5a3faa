#include "core/compile/nvcc/nvcc_options.h"

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/base/user_folders.h"
#include "core/compile/nvrtc_options.h"
#include "core/source/directives.h"
#include "core/source/tokens.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {
namespace {

/// Others can wait until after the toolkit's own headers, where they cannot clash with a name in those.
bool goesOnCommandLine(const Define& define) {
    return isForBuiltInHeader(define) && isHarmlessOption("-D" + define.toString()) &&
           !contains(define.toString(), ",");
}

} // namespace

std::vector<std::string> nvccOptions(const CompileRequest& request) {
    const BuildOptions& options = request.options;
    std::vector<std::string> words = commonOptions(request);
    words.insert(words.end(), {"--expt-relaxed-constexpr", "--extended-lambda", "--Wno-deprecated-gpu-targets"});
    for (const Define& define : options.defines) {
        if (goesOnCommandLine(define))
            words.push_back("--define-macro=" + define.toString());
    }
    for (const std::string& option : options.extraOptions) {
        // NVRTC takes "-Xptxas -O1" as one word, and nvcc does not.
        const std::string_view word = trim(option);
        const auto space = word.find(' ');
        const bool isPair = space != std::string_view::npos && space < word.find('=');
        words.emplace_back(isPair ? word.substr(0, space) : word);
        if (isPair)
            words.emplace_back(trim(word.substr(space)));
    }
    return words;
}

std::map<std::string, std::string> nvccEnvironment() {
    std::map<std::string, std::string> variables;
    // nvcc's own, those that nvcc.profile adds to, and GCC's.
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "INCLUDES", "SYSTEM_INCLUDES",
                             "LIBRARIES", "CUDAFE_FLAGS", "NVVM_FLAGS", "OCG_FLAGS", "PTXAS_FLAGS", "NVLINK_FLAGS",
                             "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
                             "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"}) {
        if (auto value = environmentVariable(name))
            variables.emplace(name, std::move(*value));
    }
    return variables;
}

bool dependsOnSurroundings(const BuildOptions& options) {
    const auto isOfAbsoluteFolders = [](const auto& variable) {
        const std::string& folders = variable.second;
        return variable.first.ends_with("PATH") && folders.starts_with('/') &&
               !contains(replaceAll(folders, ":/", ""), ":");
    };
    return !std::ranges::all_of(options.extraOptions, isHarmlessOption) ||
           (options.compiler == CompilerKind::Nvcc && !std::ranges::all_of(nvccEnvironment(), isOfAbsoluteFolders));
}

std::string withStrayBytesEscaped(std::string_view source) {
    std::string text;
    const char* copied = source.data();
    for (const Token& token : isUtf8(source) ? std::vector<Token>() : tokenize(source)) {
        const bool isRaw = contains(token.text, "R\"");
        if (isRaw || (token.kind != TokenKind::Literal && Directive(token.text).name() != "define"))
            continue;
        for (std::string_view rest = token.text; !rest.empty();) {
            const std::string_view character = firstCharacter(rest);
            rest.remove_prefix(character.size());
            if (!isUtf8(character)) {
                text.append(std::exchange(copied, rest.data()), character.data());
                text += fmt::format("\\{:o}", static_cast<unsigned char>(character.front()));
            }
        }
    }
    return text.append(copied, source.data() + source.size());
}

std::string nvccSource(const CompileRequest& request) {
    std::string text = fmt::format("#line 1 \"{}\"\n", definesHeaderName);
    for (const Define& define : request.options.defines) {
        if (!goesOnCommandLine(define))
            text += defineLine(define);
    }
    text += fmt::format("#line 1 \"{}\"\n{}\n\n#line 1 \"{}\"\n", nameForNvcc(request.sourcePath), request.source,
                        instanceFileName);
    const std::vector<std::string>& instances = request.options.instances;
    for (std::size_t index = 0; index < instances.size(); ++index)
        text += fmt::format("__device__ void* {}{} = (void*)({});\n", instanceVariable, index, instances[index]);
    return text;
}

std::string nameForNvcc(const fs::path& source) {
    return replaceAll(escapedPath(source.native()), "\\", "%");
}

std::string escapedPath(std::string_view path) {
    return replaceAll(replaceAll(replaceAll(path, "\\", "\\134"), "\"", "\\042"), "\n", "\\012");
}

} // namespace kp
