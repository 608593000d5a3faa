#include "core/base/scratch_folder.h"

#include "core/base/error.h"
#include "core/base/user_folders.h"

#include <cstring>

namespace kp {

ScratchFolder::ScratchFolder() {
    std::string name = temporaryFolder() / "kernelpad-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr)
        throw systemFailure("Cannot make a folder in {}: {}.", temporaryFolder().string(), std::strerror(errno));
    m_path = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

} // namespace kp
