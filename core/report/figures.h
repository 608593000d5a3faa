#pragma once

#include "core/machine/run_flow.h"
#include "core/report/html.h"

namespace kp {

/// A buffer of the last launch with its range: a plot for one dimension, and else a heat map or an image.
Html bufferFigure(RunFlow& flow, const BufferSpec& buffer, std::size_t index, const std::stop_token& stop);

Html timesFigure(std::span<const double> samplesUs);

} // namespace kp
