#include "core/device/profile.h"

#include <algorithm>
#include <tuple>

namespace kp {
namespace {

using TrafficOfKinds = std::array<Traffic Counts::*, 3>;

const TrafficOfKinds& membersFor(MemorySpace space) {
    static constexpr TrafficOfKinds global{&Counts::globalLoads, &Counts::globalStores, &Counts::globalAtomics};
    static constexpr TrafficOfKinds shared{&Counts::sharedLoads, &Counts::sharedStores, &Counts::sharedAtomics};
    return space == MemorySpace::Global ? global : shared;
}

} // namespace

const Traffic& Counts::traffic(MemorySpace space, AccessKind kind) const {
    return this->*membersFor(space).at(static_cast<std::size_t>(kind));
}

Traffic& Counts::traffic(MemorySpace space, AccessKind kind) {
    return this->*membersFor(space).at(static_cast<std::size_t>(kind));
}

Traffic Counts::traffic(MemorySpace space) const {
    Traffic sum;
    for (const auto member : membersFor(space))
        sum += this->*member;
    return sum;
}

Counts& Counts::operator+=(const Counts& other) {
    instructions += other.instructions;
    activeLanes += other.activeLanes;
    for (const MemorySpace space : {MemorySpace::Global, MemorySpace::Shared}) {
        for (const auto member : membersFor(space))
            this->*member += other.*member;
    }
    return *this;
}

std::string_view describe(CountedCode code) {
    constexpr std::array sentences{
        "Counts of the SASS instructions and accesses that the GPU would run.",
        "Counts of SASS instructions and accesses, estimated from part of a long run.",
        "Counts of PTX, since the SASS could not be followed. ptxas may merge or drop some accesses."};
    return sentences.at(static_cast<std::size_t>(code));
}

void Profile::add(const Profile& other) {
    code = lines.empty() ? other.code : std::max(code, other.code);
    for (const LineProfile& line : other.lines) {
        const auto place = std::lower_bound(lines.begin(), lines.end(), line, [](const auto& left, const auto& right) {
            return std::tie(left.file, left.line) < std::tie(right.file, right.line);
        });
        if (place != lines.end() && place->file == line.file && place->line == line.line)
            place->counts += line.counts;
        else
            lines.insert(place, line);
    }
}

Counts Profile::total() const {
    Counts sum;
    for (const LineProfile& line : lines)
        sum += line.counts;
    return sum;
}

} // namespace kp
