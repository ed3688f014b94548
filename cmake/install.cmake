include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clave)
install(TARGETS clave EXPORT clave)
install(TARGETS clave_cli)
install(DIRECTORY include/clave TYPE INCLUDE PATTERN mpi* EXCLUDE)
if(clave_export_header)
  install(FILES ${clave_export_header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clave)
endif()
install(FILES LICENSE TYPE DOC)

install(EXPORT clave NAMESPACE clave:: FILE claveTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(claveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/claveConfig.cmake ${PROJECT_BINARY_DIR}/claveConfigVersion.cmake DESTINATION ${package_dir})

# Relative paths keep an installation working under `--prefix` and after a move.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_target_properties(clave_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
configure_file(cmake/clave.pc.in clave.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clave.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A component of its own, which the .deb leaves out so as not to depend on MPI.
if(CLAVE_BUILD_MPI)
  set_target_properties(clave_mpi_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS clave_mpi EXPORT clave_mpi LIBRARY COMPONENT mpi)
  install(TARGETS clave_mpi_cli COMPONENT mpi)
  install(DIRECTORY include/clave/mpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clave COMPONENT mpi)
  install(FILES include/clave/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clave COMPONENT mpi)
  install(EXPORT clave_mpi NAMESPACE clave:: FILE claveMpiTargets.cmake DESTINATION ${package_dir} COMPONENT mpi)
endif()

# The command writes its own completions, so a cross build has none.
function(install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  add_custom_command(OUTPUT ${script} COMMAND clave_cli completion ${shell} > ${script} DEPENDS clave_cli)
  add_custom_target(clave_${shell}_completion ALL DEPENDS ${script})
  install(FILES ${script} RENAME ${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  install_completion(bash bash-completion/completions clave)
  install_completion(zsh zsh/vendor-completions _clave)
  install_completion(fish fish/vendor_completions.d clave.fish)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
