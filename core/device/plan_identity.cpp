#include "core/device/plan_identity.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"

namespace kp {

std::string identityOf(LaunchPlan plan) {
    plan.module = {.id = plan.module.id, .jit = plan.module.jit};
    plan.simulation = {};
    return toHex(sha256(encode(plan)));
}

std::string identityOf(const CheckPlan& plan) {
    return toHex(sha256(encode(plan)));
}

std::string identityOf(const TimingOptions& options) {
    return toHex(sha256(encode(options)));
}

} // namespace kp
