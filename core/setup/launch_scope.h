#pragma once

#include "core/compile/build_options.h"
#include "core/data/buffer_text.h"
#include "core/expr/call_text.h"
#include "core/setup/argument_slots.h"
#include "core/setup/tensor_map_text.h"
#include "core/setup/texture_text.h"

#include <map>
#include <set>

namespace kp {

/// What a launch's texts can refer to beyond their own set-up.
struct LaunchContext {
    fs::path folder;                 ///< What the names of files are relative to.
    std::vector<BufferSpec> earlier; ///< The buffers of the steps before. Their names win over the launch's own.
    std::size_t step = 0;
    std::map<std::string, BufferSpec> settled; ///< By slot: what the same step made on its first turn.
    KernelTraits traits;
    std::vector<DeviceVariable> variables;
};

/// Gives the names in a launch's expressions their values. Each is evaluated once, when first needed, so the fields
/// may refer to one another in any order. Every failure is a SetupError that names the field at fault.
///
/// A name is sought among the variables, then the scalar arguments, then the defines. `blockDim.x`, `gridDim.x`, and
/// a buffer's `NAME.size`, `NAME.bytes` and `NAME.shape[0]` are names too.
class LaunchScope {
public:
    /// All three must outlive the scope. The set-up must be complete.
    LaunchScope(const LaunchSetup& setup, std::span<const ArgumentSlot> arguments, std::span<const Define> defines,
                LaunchContext around = {})
        : m_setup(setup), m_slots(arguments), m_defines(defines), m_around(std::move(around)),
          m_buffers(m_around.settled) {}

    /// Runs `action`, and turns bad input from it into a SetupError for this field.
    template <typename Action>
    static auto inField(SetupField field, const std::string& name, Action action) {
        try {
            return action();
        } catch (const SetupError&) {
            throw;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadInput)
                throw;
            throw SetupError(field, name, error.what());
        }
    }

    Number evaluate(std::string_view text);
    Number variable(const NamedText& variable);
    /// `text` is the slot's own, or one item of an array's list; `type` is what it must fit.
    Number argument(const ArgumentSlot& slot, const Type& type, std::string_view text);
    /// As argument(), but it keeps every bit of a `bits(...)`, even those of a NaN.
    void store(const ArgumentSlot& slot, const Type& type, std::string_view text, std::uint8_t* target);
    Dim3 dimensions(SetupField field);
    /// For a cast: one that the arguments or the device variables lead to, or one that a signature can have.
    Type typeNamed(std::string_view name) const;

    /// The slot whose text makes the buffer that a pointer points to: itself, or the one that it names.
    /// Null for a null pointer.
    const ArgumentSlot* bufferOwner(const ArgumentSlot& pointer) const;
    /// In bytes from the start of that buffer, or from null where there is none.
    std::int64_t offsetOf(const ArgumentSlot& pointer);
    const BufferSpec& buffer(const ArgumentSlot& owner);

    const std::string& textOf(const ArgumentSlot& slot) const;
    /// As its type and its text make it.
    ArgumentKind kindOf(const ArgumentSlot& slot) const;
    /// Nothing unless the slot is given a texture or a surface.
    std::optional<TextureText> textureOf(const ArgumentSlot& slot) const;
    /// Likewise for a tensor map.
    std::optional<TensorMapText> tensorMapOf(const ArgumentSlot& slot) const;

    /// For buffers that are no slot's.
    BufferContext context();
    const std::map<std::string, BufferSpec>& buffers() const { return m_buffers; }
    bool hasUsedDefine(const std::string& name) const { return m_usedDefines.contains(name); }

private:
    class Visit;

    std::optional<Number> lookUp(const std::string& name);
    std::optional<Number> lookUpProperty(const std::string& name);
    std::optional<Number> lookUpDefine(const std::string& name);
    const ArgumentSlot* findSlot(std::string_view path) const;

    /// Its whole text, or that of the buffer inside a tensor map.
    std::string pointerTextOf(const ArgumentSlot& slot) const;
    std::string bufferTextOf(const ArgumentSlot& slot) const;
    /// The other pointer that a pointer's text starts from, or null.
    const ArgumentSlot* slotNamedBy(const ArgumentSlot& pointer) const;
    const BufferSpec* findEarlier(std::string_view name) const;

    const LaunchSetup& m_setup;
    std::span<const ArgumentSlot> m_slots;
    std::span<const Define> m_defines;
    LaunchContext m_around;
    std::set<std::string> m_usedDefines;
    std::map<std::string, Number> m_values;
    std::map<std::string, BufferSpec> m_buffers;
    std::map<SetupField, Dim3> m_dimensions;
    std::vector<std::string> m_inProgress;
};

} // namespace kp
