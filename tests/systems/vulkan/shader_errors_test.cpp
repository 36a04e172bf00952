// A shader that is wrong, or wrongly called, gets an error that names the cause.
#include "fixture.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace test {
namespace {

constexpr const char* copy_glsl = R"(#version 450
    layout(constant_id = 0) const uint width = 1;
    layout(binding = 0) buffer source { uint header[4]; uint from[]; };
    layout(binding = 2) buffer target { uint to[]; };
    layout(push_constant) uniform step { uint first; float scale; };
    void main() { to[0] = uint(from[first] * scale) + width; })";

class shader_errors : public vulkan_test {
protected:
    void TearDown() override {
        std::filesystem::remove_all(folder_);
        vulkan_test::TearDown();
    }

    std::filesystem::path file(const std::string& name, std::string_view bytes) const {
        std::filesystem::create_directories(folder_);
        std::ofstream(folder_ / name, std::ios::binary) << bytes;
        return folder_ / name;
    }

    template <class Call>
    static void expect_refusal(const std::string& cause, Call call) {
        EXPECT_TRUE(throws<weft::invalid_argument>(cause, call));
    }

private:
    std::filesystem::path folder_ =
        std::filesystem::temp_directory_path() / ("weft-shaders-" + std::to_string(getpid()));
};

TEST_F(shader_errors, files) {
    const std::string_view spirv =
        weft::detail::bytes_of(weft::detail::compile_glsl(copy_glsl, "copy"));
    const auto load = [&](const std::string& name, std::string_view bytes) {
        return [=, this] { weft::shader::from_file(file(name, bytes)); };
    };
    EXPECT_NO_THROW(load("whole.comp.spv", spirv)());
    EXPECT_NO_THROW(load("WINDOWS.COMP", "\xef\xbb\xbf#version 450\r\nvoid main() {}\r\n")());
    for (const std::size_t lost : {1u, 4u, 400u})
        expect_refusal("cut.spv is cut off", load("cut.spv", spirv.substr(0, spirv.size() - lost)));
    expect_refusal("empty.spv is not SPIR-V", load("empty.spv", ""));
    expect_refusal("text.spv is not SPIR-V", load("text.spv", copy_glsl));
    expect_refusal("typo.comp:3: 'flaot'",
                   load("typo.comp", "#version 450\nvoid main() {\n    flaot x;\n}\n"));
    expect_refusal("entry point", load("bare.glsl", "#version 450\n"));
    expect_refusal("missing.spv: No such file", [] { weft::shader::from_file("missing.spv"); });
    expect_refusal("Is a directory", [] { weft::shader::from_file("."); });
}

TEST_F(shader_errors, bindings) {
    auto shader = weft::shader::from_glsl(copy_glsl, "copy");
    on_vulkan<u32> from{0, 0, 0, 0, 21}, to{0};
    shader.push(0u, 2.0F).bind(from);
    expect_refusal("copy: nothing is bound to binding 2 of set 0 (target)",
                   [&] { shader.dispatch(1); });
    shader.bind(from, to);
    expect_refusal("3 buffers are given, but it takes 2", [&] { shader.bind(from, from, from); });
    expect_refusal("no binding 1 in set 0", [&] { shader.bind_at(0, 1, to); });
    expect_refusal("(source) needs at least 16 bytes, not 4", [&] { shader.bind(to, from); });
    expect_refusal("minStorageBufferOffsetAlignment", [&] { shader.bind(from, from.subspan(1)); });
    expect_refusal("not from an allocation",
                   [&] { shader.bind(weft::pointer<weft::vulkan, u32>(nullptr, 9)); });
    shader.dispatch(1);
    EXPECT_EQ(weft::to_vector(to)[0], 43u);

    expect_refusal("binding 1 of set 0 (picture) is not a storage or uniform buffer", [] {
        weft::shader::from_glsl(R"(#version 450
            layout(binding = 1, r32f) uniform image2D picture;
            void main() { imageStore(picture, ivec2(0), vec4(0)); })");
    });
}

TEST_F(shader_errors, constants) {
    auto shader = weft::shader::from_glsl(copy_glsl);
    expect_refusal("8 bytes of push constants have not been pushed", [&] { shader.dispatch(1); });
    expect_refusal("push constant 1 (scale) has 4 bytes, not 8", [&] { shader.push(0u, 2.0); });
    expect_refusal("(scale) is a floating number", [&] { shader.push(0u, 2u); });
    expect_refusal("its push constants have 8 bytes, not 4", [&] { shader.push(0u); });
    expect_refusal("it has 2 push constants, not 3", [&] { shader.push(0u, 1.0F, 2u); });
    expect_refusal("it has 1 specialisation constants, not 2", [&] { shader.specialize(1, 2); });
    expect_refusal("(width) is an unsigned integer of 32 bits, and cannot hold -1",
                   [&] { shader.specialize(-1); });
    expect_refusal("no specialisation constant 7", [&] { shader.specialize_at(7, 1); });
}

TEST_F(shader_errors, limits_and_features) {
    auto sized =
        weft::shader::from_glsl("#version 450\nlayout(local_size_x_id = 0) in;\nvoid main() {}");
    expect_refusal("a group size of 0", [&] { sized.specialize(0); });
    expect_refusal("maxComputeWorkGroupSize", [&] { sized.specialize(1 << 20).dispatch(1); });
    expect_refusal("more than 4294967295 invocations",
                   [&] { sized.specialize(2).dispatch(std::size_t{1} << 33); });

    const auto run = [](const std::string& text) {
        return [=] { weft::shader::from_glsl("#version 450\n" + text).dispatch(1); };
    };
    expect_refusal("maxComputeSharedMemorySize",
                   run("shared uint s[100000];\nvoid main() { s[0] = 1; }"));
    expect_refusal("is a storage buffer at the same binding",
                   run("layout(binding = 0) buffer a { uint x; };\nlayout(binding = 0) uniform b { "
                       "uint y; };\nvoid main() { x = y; }"));
    EXPECT_TRUE(throws<weft::unavailable>(
        "SPV_KHR_shader_clock",
        run("#extension GL_ARB_shader_clock : require\nvoid main() { clock2x32ARB(); }")));

    pretend.features = [](VkPhysicalDeviceFeatures& has) { has.shaderFloat64 = VK_FALSE; };
    const auto scope = pretending().make_current();
    auto halve = weft::shader::from_glsl(
        "#version 450\nlayout(binding = 0) buffer b { double x; };\nvoid main() { x /= 2; }");
    on_vulkan<double> x(1);
    EXPECT_TRUE(throws<weft::unavailable>("shaderFloat64", [&] { halve.bind(x).dispatch(1); }));
}

} // namespace
} // namespace test
