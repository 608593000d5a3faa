#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {

ptx::Space takeSpace(Decoder& decoder) {
    using enum ptx::Space;
    constexpr std::array spaces{Global,   Shared,    Shared,    Shared,    Local,
                                Constant, Parameter, Parameter, Parameter, Generic};
    return spaces.at(decoder
                         .acceptOneOf({"global", "shared", "shared::cta", "shared::cluster", "local", "const", "param",
                                       "param::entry", "param::func"})
                         .value_or(spaces.size() - 1));
}

Ordering takeOrdering(Decoder& decoder, Ordering plainOrdering) {
    using enum Ordering;
    constexpr std::array orderings{Releases, Releases | Acquires, Releases | Acquires, Acquires, Volatile, Strong,
                                   Strong};
    const Ordering scope = decoder.acceptOneOf({"cta", "cluster", "gpu", "gl", "sys"}) == 0U ? BlockScope : Weak;
    decoder.accept("mmio");
    if (const auto stated = decoder.acceptOneOf({"release", "acq_rel", "sc", "acquire", "volatile", "relaxed", "cv"}))
        return orderings.at(*stated) | Strong | scope;
    decoder.accept("weak");
    return plainOrdering == Weak ? Weak : plainOrdering | scope;
}

unsigned takeVectorLength(Decoder& decoder) {
    const auto length = decoder.acceptOneOf({"v2", "v4", "v8"});
    return length ? 2U << *length : 1;
}

bool skipCacheHints(Decoder& decoder) {
    const bool hasPolicy = decoder.accept("L2::cache_hint");
    decoder.accept("nc");
    decoder.acceptOneOf({"ca", "cg", "cs", "lu", "wb", "wt"});
    for (const std::string& modifier : decoder.text().modifiers) {
        if (modifier.starts_with("L1::") || modifier.starts_with("L2::"))
            decoder.accept(modifier);
    }
    return hasPolicy;
}

} // namespace kp::sim
