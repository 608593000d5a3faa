#pragma once

#include "core/device/launch_plan.h"
#include "core/gpu/handles.h"

namespace kp {

/// A texture or a surface object, with memory of its own in the GPU's layout. A buffer is copied in before each
/// launch and a surface out after it, so that everything else deals with plain buffers alone.
class TexelMirror {
public:
    /// `name` is for messages. The image's own address is not used.
    TexelMirror(const TextureImage& image, std::string_view name, bool isGathered);
    TexelMirror(const TexelMirror&) = delete;
    TexelMirror& operator=(const TexelMirror&) = delete;
    ~TexelMirror();

    std::uint64_t handle() const { return m_handle; }

    /// Both only queue the copy. Nothing is copied out of a texture.
    void copyFrom(CUdeviceptr buffer) const;
    void copyTo(CUdeviceptr buffer) const;

private:
    CUDA_MEMCPY3D wholeCopy() const;

    bool m_isSurface;
    std::uint64_t m_texelBytes;
    std::uint64_t m_rowBytes;
    CUDA_ARRAY3D_DESCRIPTOR m_shape{};
    ArrayHandle m_array;
    DeviceMemory m_linear; ///< In place of the array, for tex1Dfetch.
    std::uint64_t m_handle = 0;
};

} // namespace kp
