"""Names of programs. They only decide where a command's shape cannot: in unlabelled code and in code spans."""

# Their first argument says what is done: `git bisect`, `docker build`.
WITH_SUBCOMMANDS = frozenset(
    """
    adb ansible-galaxy apk apt apt-cache apt-get argocd asdf aws az bazel borg brew btrfs buildah bun bundle cargo cdk
    certbot choco claude composer conda consul dbt defaults deno diskutil django-admin dnf docker docker-compose doctl
    dotnet eksctl etcdctl firebase flatpak flutter flux fly flyctl gcloud gem gh git glab go gradle gradlew gsutil hatch
    helm heroku hg hostnamectl hugo ip istioctl jekyll jj jupyter k3d kind kubeadm kubectl kustomize launchctl lxc mamba
    manage.py micromamba minikube mise mix multipass mvn netlify netsh ng nix nmcli nomad npm npx nvm ollama openssl
    packer pass pdm pip pip3 pipenv pipx pnpm pod podman poetry pre-commit pulumi pyenv rails rake rbenv rclone restic
    rustup rvm sam scoop sdk serverless snap supabase supervisorctl svn swift systemctl tailscale terraform timedatectl
    tmux tofu twine ufw uv uvx vagrant vault vercel virsh wg wg-quick winget wp wrangler wsl xcrun yarn yum zfs zpool
    zypper
    """.split()
)
# Moving about and looking: part of any job, so they tell none from another.
EVERYDAY = frozenset(
    """
    bash cat cd chmod clear code cp echo emacs env exit export grep head less ls man mkdir more mv nano nvim open popd
    printf pushd pwd rm set sh source tail touch vi vim which zsh
    """.split()
)
KNOWN = (
    WITH_SUBCOMMANDS
    | EVERYDAY
    | frozenset(
        """
        7z ab adduser alias ansible ansible-playbook awk base64 blkid caddy caffeinate chgrp chown chroot chsh clang
        cmake codesign convert createdb createuser crontab cryptsetup curl cut dd df diff dig dmesg dpkg
        dpkg-reconfigure dropdb du eslint exiftool fallocate fd fdisk ffmpeg ffprobe find firewall-cmd fsck fuser fzf
        g++ gcc gdb gpg groupadd gs gunzip gzip htop iconv ifconfig iptables java javac journalctl jq keytool kill
        killall ldd ln lsblk lsof lvextend magick make md5sum mkfs mkswap modprobe mogrify mongo mongodump mongorestore
        mongosh mount mypy mysql mysqldump nc netstat nft nginx nmap node nohup nslookup osascript pacman pandoc parted
        passwd patch pbcopy pbpaste perl pg_ctl pg_dump pg_dumpall pg_restore pgrep php ping pkill prettier ps psql
        pytest python python2 python3 qpdf reboot redis-cli resize2fs rg rmdir rpm rsync ruby ruff rustc scp screen sed
        service sftp sha256sum shutdown sort split sqlite3 ss ssh ssh-add ssh-agent ssh-copy-id ssh-keygen strace su
        swapoff swapon sysctl tar tcpdump tee tox tr traceroute tree tsc ulimit umount uname uniq unset unzip useradd
        usermod virtualenv visudo wc wget whoami xargs xattr xcode-select xcodebuild yq yt-dlp zip
        """.split()
    )
)
