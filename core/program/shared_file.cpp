#include "core/program/shared_file.h"

#include "core/base/error.h"
#include "core/program/runtime_calls.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kp {

SharedFile::SharedFile(DeviceAddress start)
    : m_file(::memfd_create("kernelpad-program", MFD_CLOEXEC | MFD_ALLOW_SEALING)), m_start(start) {
    // Sealed, since a program that shortened the file would crash its server.
    const bool isMade = m_file && ::ftruncate(m_file.get(), runtime::sharedMemoryBytes) == 0 &&
                        ::fcntl(m_file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    m_mapping = isMade ? ::mmap(nullptr, runtime::sharedMemoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                                m_file.get(), 0)
                       : MAP_FAILED;
    if (m_mapping == MAP_FAILED)
        throw systemFailure("Cannot share memory with the program: {}.", std::generic_category().message(errno));
    ::madvise(m_mapping, runtime::sharedMemoryBytes, MADV_DONTDUMP);
}

SharedFile::~SharedFile() {
    ::munmap(m_mapping, runtime::sharedMemoryBytes);
}

DeviceRange SharedFile::range() const {
    return {m_start, runtime::sharedMemoryBytes};
}

std::span<std::uint8_t> SharedFile::bytesAt(DeviceRange range) const {
    return {static_cast<std::uint8_t*>(m_mapping) + (range.address - m_start), range.bytes};
}

void SharedFile::discard(DeviceRange range) const {
    ::madvise(bytesAt(range).data(), range.bytes, MADV_REMOVE);
}

} // namespace kp
