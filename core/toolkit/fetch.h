#pragma once

#include <functional>
#include <stop_token>
#include <string>

namespace kp {

/// What the user agrees to before fetchToolkit().
std::string describeFetch();

/// Unpacks NVIDIA's wheels of NVRTC, its headers, CUPTI and nvdisasm into privateToolkitFolder(), in the version that
/// suits the driver, unless a toolkit that suits is there. Gives what it did. A failure or a stop throws Error, and
/// leaves what was there.
std::string fetchToolkit(const std::stop_token& stop = {});

} // namespace kp
