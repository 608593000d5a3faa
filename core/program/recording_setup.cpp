#include "core/program/recording_setup.h"

#include "core/base/text.h"
#include "core/data/buffer_file.h"
#include "core/program/recording_buffers.h"
#include "core/program/recording_values.h"
#include "core/setup/linked_buffers.h"
#include "core/setup/tensor_map_text.h"
#include "core/setup/variable_buffers.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

using Owner = RecordedBuffer::Owner;

/// " + 16", " - 1" or nothing.
std::string offsetText(std::int64_t count) {
    return count == 0 ? "" : fmt::format(" {} {}", count < 0 ? '-' : '+', std::abs(count));
}

/// A pointer to the layout's own type makes the right buffer without a cast.
bool isPointerTo(const ArgumentSlot& slot, const MemoryLayout& layout) {
    if (slot.kind() != ArgumentKind::Buffer)
        return false;
    const Type& pointee = slot.type.element();
    return layout.type == nullptr
               ? pointee.size == 0
               : pointee.kind == layout.type->kind && castNameOf(pointee) == castNameOf(*layout.type);
}

BufferSpec texelBufferOf(const TextureImage& image) {
    BufferSpec spec{.element = ElementType::packed(image.scalar, std::vector<std::string>(image.channels))};
    if (image.layers > 0)
        spec.shape.push_back(image.layers);
    spec.shape.insert(spec.shape.end(), image.extent.rend() - image.dimensions, image.extent.rend());
    return spec;
}

class LaunchWriter {
public:
    LaunchWriter(const PendingLaunch& launch, const Reach& reach, const std::map<TextureHandle, Bytes>& texels,
                 bool hasResults, RecordingFolder& folder)
        : m_launch(launch), m_reach(reach), m_texels(texels), m_hasResults(hasResults), m_folder(folder),
          m_buffers(launch, reach) {}

    RecordedLaunch write() {
        LaunchSetup& setup = m_recorded.setup;
        const KernelLaunch& call = m_launch.moment.call;
        setup.grid = toString(call.grid);
        setup.block = toString(call.block);
        setup.cluster = call.cluster ? toString(*call.cluster) : "";
        setup.sharedBytes = std::to_string(call.sharedBytes);
        setup.padding = paddingOf(m_launch.kernel, call.parameters);
        for (std::size_t buffer = 0; buffer < m_buffers.all().size(); ++buffer)
            writeBuffer(buffer);
        for (const ArgumentSlot& slot : m_launch.layouts.arguments())
            setup.arguments.push_back({slot.path, argumentText(slot)});

        std::vector<std::string> holders;
        for (std::size_t index = 0; index < m_buffers.all().size(); ++index) {
            const RecordedBuffer& buffer = m_buffers.all()[index];
            if (buffer.holdsPointers)
                holders.push_back(buffer.name);
            if (buffer.isPointedTo)
                setup.addresses.push_back({buffer.name, fmt::format("{:#x}", RecordedBuffers::storedAddressOf(index))});
            if (const std::string& writer = m_launch.moment.memory.at(buffer.parts.front().allocation).lastWriter;
                !writer.empty())
                setup.writers.push_back({buffer.name, writer});
            declare(buffer);
        }
        setup.pointers = join(holders, ", ");
        return std::move(m_recorded);
    }

private:
    /// Gives the file's path from the project. NumPy's format serves where it keeps every bit.
    std::string save(const std::string& name, std::string_view role, const BufferSpec& spec, const Bytes& contents) {
        const Scalar scalar = spec.element.lanes.front().scalar;
        const bool suitsNumPy = spec.element.isUniform() && isKnownToNumPy(scalar);
        const auto fileNamed = [&](const std::string& stem) {
            return m_folder.contents() / "data" / fmt::format("{}{}.{}", stem, role, suitsNumPy ? "npy" : "bin");
        };
        fs::path file = fileNamed(plainNameOf(name));
        for (int number = 2; !m_savedFiles.insert(toLower(file.native())).second; ++number)
            file = fileNamed(fmt::format("{}_{}", plainNameOf(name), number));
        const auto read = [&](std::uint64_t first, std::uint64_t count) {
            const ByteView part = ByteView(contents).subspan(first * spec.element.size, count * spec.element.size);
            return Bytes(part.begin(), part.end());
        };
        saveBuffer(spec, read, m_folder.claim(file));
        return file.lexically_relative(m_folder.projectFile().parent_path());
    }

    void writeBuffer(std::size_t index) {
        const RecordedBuffer& buffer = m_buffers.all()[index];
        const ElementType& element = buffer.view.layout->element;
        const BufferSpec spec{.element = element, .shape = {buffer.bytes / element.size}};
        const Bytes before = m_buffers.contentsOf(index, Moment::Before).value();
        const bool isLeftToSource = buffer.owner == Owner::Variable && buffer.view.layout->type != nullptr &&
                                    m_reach.variables.at(buffer.parts.front().allocation).isAsCompiled;
        if (!isLeftToSource)
            m_inputs[buffer.name] = save(buffer.name, "", spec, before);
        if (!m_hasResults)
            return;

        const std::optional<Bytes> after = m_buffers.contentsOf(index, Moment::After);
        RecordedOutput output{buffer.name,        "", after != before, element.hasFloats(), buffer.view.mayHideFloats,
                              spec.elementCount()};
        if (!output.isChanged && (!buffer.view.isWritable || isLeftToSource))
            return;
        if (after)
            output.values =
                '@' + (output.isChanged ? save(buffer.name, ".expected", spec, *after) : m_inputs.at(buffer.name));
        m_recorded.outputs.push_back(std::move(output));
    }

    void declare(const RecordedBuffer& buffer) {
        const auto file = m_inputs.find(buffer.name);
        if (file == m_inputs.end() || buffer.owner == Owner::Argument)
            return;
        const MemoryLayout& layout = *buffer.view.layout;
        if (buffer.owner == Owner::Project)
            return m_recorded.setup.buffers.push_back({buffer.name, fmt::format("{}@{}", layout.cast(), file->second)});
        m_recorded.setup.symbols.push_back(
            {m_reach.variables.at(buffer.parts.front().allocation).variable->name,
             fmt::format("{}@{}", layout.type != nullptr ? "" : layout.cast(), file->second)});
    }

    std::string argumentText(const ArgumentSlot& slot) {
        if (const auto map = m_reach.tensorMaps.find(slot.path); map != m_reach.tensorMaps.end())
            return formatTensorMap(map->second, pointerText(slot, m_reach.pointers.at(slot.path)));
        if (const auto place = m_reach.pointers.find(slot.path); place != m_reach.pointers.end())
            return pointerText(slot, place->second);
        if (const auto texture = m_reach.textures.find(slot.path); texture != m_reach.textures.end())
            return textureText(slot, texture->second);
        if (slot.type.kind != TypeKind::Pointer)
            return exactTextOf(slot, m_launch.valueOf(slot));
        const auto address = loadRaw<DeviceAddress>(m_launch.valueOf(slot));
        if (address == 0)
            return "null";
        return fmt::format("(void*){:#x}",
                           m_launch.memory.classify(address) == StrayAddress::Freed ? freedAddress : address);
    }

    std::string pointerText(const ArgumentSlot& slot, const MemoryPlace& place) const {
        const RecordedBuffer& buffer = m_buffers.holding(place.allocation);
        const MemoryLayout& layout = *buffer.view.layout;
        const auto size = static_cast<std::int64_t>(layout.element.size);
        if (buffer.owner == Owner::Argument && buffer.name == slot.path) {
            const std::string& file = m_inputs.at(buffer.name);
            if (place.offset != 0)
                return fmt::format("{}load({}){}", layout.cast(), file, offsetText(place.offset / size));
            return fmt::format("{}@{}", isPointerTo(slot, layout) ? "" : layout.cast(), file);
        }
        const std::int64_t offset = place.offset - buffer.ownersOffset;
        const bool isVariable = buffer.owner == Owner::Variable;
        if (offset == 0 && !isVariable && slot.kind() == ArgumentKind::Buffer)
            return buffer.name;
        const std::string name =
            isVariable ? fmt::format("{}{}", variablePrefix, m_reach.variables.at(place.allocation).variable->name)
                       : buffer.name;
        return offset % size == 0 ? layout.cast() + name + offsetText(offset / size)
                                  : "(void*)" + name + offsetText(offset);
    }

    /// A texture gets a copy of its texels, since it need not see what its own launch writes.
    std::string textureText(const ArgumentSlot& slot, TextureHandle handle) {
        const TextureImage& image = m_launch.moment.textures.at(handle);
        const BufferSpec spec = texelBufferOf(image);
        const Bytes& before = m_texels.at(handle);
        const std::string file = '@' + save(slot.path, "", spec, before);
        if (image.options.isSurface && !m_surfaces.insert(image.address).second)
            throw badInput("The surface {} is on the same array as another, which a project cannot express.",
                           slot.path);
        if (image.options.isSurface && m_hasResults) {
            const Bytes after = m_launch.memory.texelsOf(image);
            const bool isChanged = after != before;

            m_recorded.outputs.push_back({slot.path, isChanged ? '@' + save(slot.path, ".expected", spec, after) : file,
                                          isChanged, spec.element.hasFloats()});
        }
        return formatTexture(image, file);
    }

    const PendingLaunch& m_launch;
    const Reach& m_reach;
    const std::map<TextureHandle, Bytes>& m_texels;
    bool m_hasResults;
    RecordingFolder& m_folder;
    RecordedBuffers m_buffers;
    RecordedLaunch m_recorded;
    std::map<std::string, std::string> m_inputs; ///< Each buffer's file.
    std::set<std::string> m_savedFiles;          ///< In small letters, since a copy may go where case does not count.
    std::set<DeviceAddress> m_surfaces;
};

} // namespace

RecordedLaunch writeRecordedLaunch(const PendingLaunch& launch, const Reach& reach,
                                   const std::map<TextureHandle, Bytes>& texels, bool hasResults,
                                   RecordingFolder& folder) {
    return LaunchWriter(launch, reach, texels, hasResults, folder).write();
}

} // namespace kp
