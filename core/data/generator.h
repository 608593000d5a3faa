#pragma once

#include "core/data/buffer_spec.h"

#include <stop_token>

namespace kp {

/// Fills `target`, a whole number of elements, with the buffer's contents from `firstElement` on.
/// Each scalar depends on the seed and its own index alone, so any part can be made in any order, on any machine.
/// Stored projects rely on the values staying as they are.
void generate(const BufferSpec& spec, std::uint64_t firstElement, std::span<std::uint8_t> target,
              const std::stop_token& stop = {});

/// All of the buffer, in batches. Throws Error when asked to stop.
void generateAll(const BufferSpec& spec, std::span<std::uint8_t> target, const std::stop_token& stop);

} // namespace kp
