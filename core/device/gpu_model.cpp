#include "core/device/gpu_model.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/device.h"

#include <algorithm>
#include <array>

namespace kp {

namespace {

// Of several with one capability, the first stands for that target.
constexpr std::array<GpuModel, 20> allModels{{{"h100", "H100", 90, 132, 81'079, 50, 1980, 2619, 5120},
                                              {"h200", "H200", 90, 132, 143'156, 60, 1980, 3201, 6016},
                                              {"a100", "A100", 80, 108, 40'338, 40, 1410, 1215, 5120},
                                              {"t4", "T4", 75, 40, 15'095, 4, 1590, 5001, 256},
                                              {"l4", "L4", 89, 58, 22'574, 48, 2040, 6251, 192},
                                              {"rtx2060", "RTX 2060", 75, 30, 6144, 3, 1680, 7001, 192},
                                              {"rtx2080ti", "RTX 2080 Ti", 75, 68, 11'264, 5, 1545, 7000, 352},
                                              {"rtx3060", "RTX 3060", 86, 28, 12'044, 3, 1777, 7501, 192},
                                              {"rtx3070", "RTX 3070", 86, 46, 8192, 4, 1725, 7001, 256},
                                              {"rtx3080", "RTX 3080", 86, 68, 10'240, 5, 1710, 9501, 320},
                                              {"rtx3090", "RTX 3090", 86, 82, 24'260, 6, 1695, 9751, 384},
                                              {"rtx4060", "RTX 4060", 89, 24, 8192, 24, 2460, 8501, 128},
                                              {"rtx4070", "RTX 4070", 89, 46, 12'288, 36, 2475, 10'501, 192},
                                              {"rtx4080", "RTX 4080", 89, 76, 16'384, 64, 2505, 11'201, 256},
                                              {"rtx4090", "RTX 4090", 89, 128, 24'217, 72, 2520, 10'501, 384},
                                              {"rtx5070", "RTX 5070", 120, 48, 12'288, 48, 2512, 14'001, 192},
                                              {"rtx5080", "RTX 5080", 120, 84, 16'384, 64, 2617, 15'001, 256},
                                              {"rtx5090", "RTX 5090", 120, 170, 32'768, 96, 2407, 14'001, 512},
                                              {"a4000", "RTX A4000", 86, 48, 16'384, 4, 1560, 7001, 256},
                                              {"a6000", "RTX A6000", 86, 84, 49'152, 6, 1800, 8001, 384}}};

} // namespace

std::span<const GpuModel> gpuModels() {
    return allModels;
}

const GpuModel& gpuModelNamed(std::string_view id) {
    const std::string wanted = toLower(withoutSpaces(id));
    std::vector<std::string> ids;
    for (const GpuModel& model : allModels) {
        if (wanted.empty() || model.id == wanted)
            return model;
        ids.emplace_back(model.id);
    }
    throw badInput("{} is no GPU model that Kernelpad knows. It has {}.", quote(id), join(ids, ", "));
}

const GpuModel* findModelOf(const DeviceInfo& device) {
    const auto* const found = std::ranges::find_if(allModels, [&](const GpuModel& model) {
        return hasWord(device.name, model.name) && device.multiprocessors == model.multiprocessors;
    });
    return found != allModels.end() ? found : nullptr;
}

} // namespace kp
