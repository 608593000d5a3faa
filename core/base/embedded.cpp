#include "core/base/embedded.h"

#include "core/base/error.h"

namespace kp {

std::string_view embeddedText(std::string_view path) {
    const auto files = embeddedFiles();
    const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
    if (file == files.end())
        throw systemFailure("This build lacks {}.", path);
    return file->text;
}

} // namespace kp
