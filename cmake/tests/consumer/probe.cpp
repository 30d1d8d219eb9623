bool each_backend_has_devices_or_says_why();

int main() { return each_backend_has_devices_or_says_why() ? 0 : 1; }
