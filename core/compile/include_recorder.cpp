#include "core/compile/include_recorder.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>

namespace kp {

const std::string* IncludeRecorder::provide(const std::string& path) {
    const std::string* text = m_files.text(path);
    if (!m_seen.insert(path).second)
        return text;
    m_dependencies.push_back(m_files.observe(path));
    if (text != nullptr && ++m_fileCount > limits::includedFiles)
        throw badInput("The source includes more than the limit of {}.", counted(limits::includedFiles, "file"));
    m_byteCount += text != nullptr ? text->size() : 0;
    if (m_byteCount > limits::includedBytes)
        throw badInput("The included files exceed the limit of {} in all.", formatBytes(limits::includedBytes));
    return text;
}

std::optional<std::string>
IncludeRecorder::findClockMacro(const std::function<bool(std::string_view)>& isLibraryHeader) {
    std::string options = join(m_request.options.extraOptions, " ");
    for (const Define& define : m_request.options.defines)
        options += ' ' + define.toString();
    std::vector<const std::string*> texts{&m_request.source, &options};
    for (const Dependency& dependency : m_dependencies) {
        if (dependency.isText() && !isLibraryHeader(dependency.path))
            texts.push_back(m_files.text(dependency.path));
    }
    for (const char* macro : {"__TIME__", "__DATE__"}) {
        if (std::any_of(texts.begin(), texts.end(), [&](const std::string* text) { return contains(*text, macro); }))
            return macro;
    }
    return std::nullopt;
}

} // namespace kp
