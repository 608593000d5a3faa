#pragma once

#include "core/compile/common_options.h"
#include <map>

namespace kp {

/// All that nvcc is told but for file names and include folders. nvcc hands its words to a shell, so the user's text
/// is among them only as a free option.
std::vector<std::string> nvccOptions(const CompileRequest& request);

/// The variables of this process's environment that change what nvcc or its host compiler builds.
std::map<std::string, std::string> nvccEnvironment();

/// Whether an option or a variable could name a file by a relative path, or a program on the PATH.
bool dependsOnSurroundings(const BuildOptions& options);

/// nvcc refuses a literal that is not UTF-8. This spells the same bytes in a way that it takes.
std::string withStrayBytesEscaped(std::string_view source);

/// The defines, the source under its own name, and a variable that points to each instance.
std::string nvccSource(const CompileRequest& request);

inline constexpr std::string_view instanceFileName = "kernelpad instances";
inline constexpr std::string_view instanceVariable = "kernelpad_instance_";

/// The path itself, unless it has a character that nvcc would write into PTX in a way that ptxas cannot read.
std::string nameForNvcc(const fs::path& source);

/// For a string in PTX, without the quotes.
std::string escapedPath(std::string_view path);

} // namespace kp
