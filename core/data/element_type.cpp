#include "core/data/element_type.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

void addLanes(ElementType& element, const Type& type, const std::string& name, std::uint64_t offset) {
    if (type.isNumeric()) {
        if (element.lanes.size() == limits::elementScalars) {
            throw badInput("An element of type {} has more than the limit of {}.", element.name,
                           counted(limits::elementScalars, "number"));
        }
        element.lanes.push_back({name, offset, type.scalar});
    } else if (type.kind == TypeKind::Array) {
        const std::size_t lanesBefore = element.lanes.size();
        for (std::uint64_t index = 0; index < type.count && (index == 0 || element.lanes.size() > lanesBefore); ++index)
            addLanes(element, type.element(), fmt::format("{}[{}]", name, index), offset + index * type.element().size);
    } else if (type.kind == TypeKind::Struct) {
        for (const UnionBytes& shared : type.unions) {
            if (element.unions.size() < limits::elementScalars)
                element.unions.push_back({offset + shared.offset, shared.size});
        }
        for (const Member& member : type.members) {
            std::string path = name.empty() ? member.name : name + '.' + member.name;
            if (member.bitWidth == 0)
                addLanes(element, member.type, path, offset + member.offset);
            else if (element.bitFields.size() < limits::elementScalars)
                element.bitFields.push_back(
                    {std::move(path), (offset + member.offset) * 8 + member.bitOffset, member.bitWidth});
        }
    }
}

} // namespace

ElementType ElementType::of(const Type& type) {
    constexpr std::string_view constPrefix = "const ";
    ElementType element{.name = type.name.substr(type.name.starts_with(constPrefix) ? constPrefix.size() : 0),
                        .size = type.size};
    if (type.kind == TypeKind::Pointer) {
        element.lanes = {{.scalar = Scalar::U64}};
        return element;
    }
    if (type.size == 0)
        return {.name = "byte", .lanes = {{}}};
    addLanes(element, type, "", 0);
    if (element.lanes.empty())
        addLanes(element, Type::arrayOf(Type::ofScalar(Scalar::U8, "byte"), type.size), "", 0);
    return element;
}

ElementType ElementType::packed(Scalar scalar, const std::vector<std::string>& laneNames) {
    ElementType element{.name = std::string(nameOf(scalar)), .size = 0};
    for (const std::string& laneName : laneNames)
        element.append(laneName, scalar);
    return element;
}

void ElementType::append(std::string laneName, Scalar scalar) {
    lanes.push_back({std::move(laneName), size, scalar});
    size += sizeOf(scalar);
}

bool ElementType::hasFloats() const {
    return std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return isFloating(lane.scalar); });
}

bool ElementType::isMinifloats() const {
    return std::ranges::all_of(lanes, isMinifloat, &Lane::scalar);
}

bool ElementType::isUniform() const {
    const Scalar scalar = lanes.front().scalar;
    return size == lanes.size() * sizeOf(scalar) &&
           std::all_of(lanes.begin(), lanes.end(), [&](const Lane& lane) { return lane.scalar == scalar; });
}

} // namespace kp
