#pragma once

#include "core/run/run.h"

namespace kp::exports {

struct ExportedBuffer {
    const BufferSpec& spec;
    std::string name; ///< An identifier in C++ and in Python.
    bool isOutput = false;

    bool isZero() const { return spec.fill == Fill::Constant && spec.first.toDouble() == 0; }
    /// As NumPy and PyTorch call it, with the shape for that type. An element that is no row of numbers is bytes.
    std::pair<Scalar, std::vector<std::uint64_t>> asArray(bool isForNumPy) const;
};

/// What every form of export has: the names of the buffers, and the folder with the data and the sources.
class ExportLayout {
public:
    /// Throws Error for a launch that no form can have. The run must outlive it.
    ExportLayout(const RunRequest& run, const fs::path& file);

    const RunRequest& run() const { return m_run; }
    const fs::path& folder() const { return m_folder; }
    /// Without the device variables that keep the source's values.
    const std::vector<ExportedBuffer>& buffers() const { return m_buffers; }
    const std::string& nameOf(std::size_t planBuffer) const;
    const Kernel& kernelOf(const KernelCall& call) const;
    /// Relative to the folder.
    fs::path source() const;
    std::vector<fs::path> includeFolders() const;
    /// What both NVRTC and nvcc take, without the defines.
    std::vector<std::string> compilerOptions() const;

    void writeFolder() const;

private:
    fs::path placeOf(const fs::path& original) const;

    const RunRequest& m_run;
    fs::path m_folder;
    std::vector<fs::path> m_sources; ///< The main one first.
    std::vector<ExportedBuffer> m_buffers;
};

/// By four spaces, each line.
std::string indented(std::string_view lines);

/// A literal that means the same in C++ and in Python.
std::string literalOf(std::string_view text);

} // namespace kp::exports
